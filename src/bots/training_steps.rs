//! Reads the training step of each checkpoint from the checkpoints' names.

use std::collections::HashMap;
use std::ops::Range;

/// A number found in a checkpoint's name, such as `500`, `0.91` or `1.5M`.
pub struct NumberInCheckpointName {
    /// The range of bytes that the number occupies in the checkpoint's name.
    pub span: Range<usize>,
    value: f64,
}

impl NumberInCheckpointName {
    /// Returns the number as a training step, or `None` for a fraction, which is a loss or a score.
    pub fn as_training_step(&self) -> Option<u64> {
        ((self.value - self.value.round()).abs() < 1e-6).then_some(self.value.round() as u64)
    }
}

/// Lists the numbers in `name`, from left to right.
pub fn find_numbers_in_name(name: &str) -> Vec<NumberInCheckpointName> {
    let is_digit = |c: char| c.is_ascii_digit();
    let end_of_digits = |from: usize| name.len() - name[from..].trim_start_matches(is_digit).len();
    let (mut numbers, mut end) = (Vec::new(), 0);
    while let Some(gap) = name[end..].find(is_digit) {
        let start = end + gap;
        end = end_of_digits(start);
        if name[end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit)) {
            end = end_of_digits(end + 1);
        }
        let value: f64 = name[start..end].parse().unwrap_or_default();
        let word = name[end..].split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let factor = match word.trim_end_matches("steps") {
            "k" | "K" => Some(1e3),
            "m" | "M" => Some(1e6),
            _ => None,
        };
        end += usize::from(factor.is_some());
        numbers.push(NumberInCheckpointName {
            span: start..end,
            value: value * factor.unwrap_or(1.0),
        });
    }
    numbers
}

/// Returns the training step of each checkpoint of one bot, given the checkpoints' labels.
///
/// The step is the number next to the word `step`, or else the only number that differs between the
/// labels. A label such as `final` has no step. If different labels all give the same number, that
/// number is not taken for a step.
pub fn infer_training_steps(labels: &[&str]) -> Vec<Option<u64>> {
    let named = Vec::from_iter(labels.iter().map(|label| parse_number_labelled_as_step(label)));
    let steps = if named.iter().any(Option::is_some) {
        named
    } else {
        infer_steps_by_comparing_names(labels)
    };
    let known = Vec::from_iter(labels.iter().zip(&steps).filter(|(_, step)| step.is_some()));
    let is_one_step = known.iter().all(|(_, step)| *step == known[0].1);
    let is_one_label = known.iter().all(|(label, _)| *label == known[0].0);
    if is_one_step && !is_one_label { vec![None; labels.len()] } else { steps }
}

/// Returns the number after the word `step`, or else the number before the word `steps`.
fn parse_number_labelled_as_step(label: &str) -> Option<u64> {
    const STEP_NUMBER_SEPARATORS: [char; 5] = ['=', '_', '-', ' ', '.'];
    let label = label.to_ascii_lowercase();
    let numbers = find_numbers_in_name(&label);
    let follows_the_word = |number: &&NumberInCheckpointName| {
        let before = label[..number.span.start].trim_end_matches(STEP_NUMBER_SEPARATORS);
        before.ends_with("step") || before.ends_with("steps")
    };
    let precedes_the_word = |number: &&NumberInCheckpointName| {
        label[number.span.end..].trim_start_matches(STEP_NUMBER_SEPARATORS).starts_with("steps")
    };
    let named = numbers.iter().find(follows_the_word);
    named.or_else(|| numbers.iter().find(precedes_the_word))?.as_training_step()
}

/// Returns each label's training step, taken to be the only number that differs between labels.
/// Only the labels that follow the most common naming pattern are compared and get a step.
fn infer_steps_by_comparing_names(labels: &[&str]) -> Vec<Option<u64>> {
    let numbers = Vec::from_iter(labels.iter().map(|label| find_numbers_in_name(label)));
    let words_of = |(label, numbers): (&&str, &Vec<NumberInCheckpointName>)| {
        let mut words = label.to_string();
        numbers.iter().rev().for_each(|number| words.replace_range(number.span.clone(), "#"));
        (words, numbers.len())
    };
    let words = Vec::from_iter(labels.iter().zip(&numbers).map(words_of));
    let mut counts = HashMap::<_, usize>::new();
    words.iter().for_each(|words| *counts.entry(words).or_default() += 1);
    let usual = words.iter().filter(|(_, numbers)| *numbers > 0).max_by_key(|words| counts[words]);
    let alike = Vec::from_iter((0..labels.len()).filter(|&label| Some(&words[label]) == usual));

    let mut places = Vec::from_iter(0..usual.map_or(0, |(_, numbers)| *numbers));
    if places.len() > 1 {
        let value = |label: usize, place: usize| numbers[label][place].value;
        places.retain(|&place| alike.iter().any(|&it| value(it, place) != value(alike[0], place)));
    }
    let mut steps = vec![None; labels.len()];
    if let [place] = places[..]
        && alike.iter().all(|&label| numbers[label][place].as_training_step().is_some())
    {
        alike.iter().for_each(|&label| steps[label] = numbers[label][place].as_training_step());
    }
    steps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn the_step_is_the_named_number_or_the_only_one_that_differs() {
        for (labels, steps) in [
            ("epoch=0-step=100-val_loss=0.91 epoch=1-step=200-val_loss=0.55", "100 200"),
            ("ppo2_1000_steps ppo2_20000_steps", "1000 20000"),
            ("global_step7_v2 Step-8-v3", "7 8"),
            ("resnet18_250k resnet18_1M resnet18_1.5M", "250000 1000000 1500000"),
            ("net_8x8_5moves net_8x8_9moves", "5 9"),
            ("checkpoint-500 final checkpoint-1000 best_v2", "500 - 1000 -"),
            ("step_1 final", "1 -"),
            ("model.00100 model.00200", "100 200"),
            ("300", "300"),
            ("run2_300", "-"),
            ("epoch=0-loss=0.9 epoch=1-loss=0.5", "- -"),
            ("loss_0.25 loss_0.12", "- -"),
            ("step_5_seed1 step_5_seed2", "- -"),
            ("step_5 step_5", "5 5"),
            ("best latest", "- -"),
        ] {
            let found = infer_training_steps(&Vec::from_iter(labels.split(' ')));
            let found = found.iter().map(|step| step.map_or("-".into(), |it| it.to_string()));
            assert_eq!(Vec::from_iter(found).join(" "), steps, "{labels}");
        }
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(300))]

        #[test]
        fn a_counter_is_found_between_any_words(before in r"(\PC{0,6}_)?", after in r"(_\PC{0,6})?", first in 0..1_000_000_u64, gap in 1..1000_u64) {
            let labels = [first, first + gap].map(|step| format!("{before}{step}{after}"));
            let steps = infer_training_steps(&labels.each_ref().map(String::as_str));
            prop_assert_eq!(steps, [Some(first), Some(first + gap)]);
        }
    }
}
