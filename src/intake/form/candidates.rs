//! Lists the forms that a function may take, the likeliest first.

use std::collections::HashSet;

use super::interview::Signature;
use crate::bots::form::{
    CONTAINERS, Form, LISTS, NUMPY, PROTOCOL_CELLS, SCORES, SPELLINGS, TEXT, USUAL_SPELLINGS,
};

const NUMBERS: [&str; 4] = [PROTOCOL_CELLS, "0,1,-1", "0,-1,1", "-1,0,1"];
pub const CHARACTERS: [&str; 9] =
    [".,X,O", "space,X,O", "-,X,O", ".,x,o", ".,B,W", "space,B,W", "-,B,W", ".,b,w", ".,@,o"];

/// A form to try.
pub struct Candidate {
    pub form: Form,
    /// Whether the program's own constants declare its cells.
    pub is_own: bool,
}

/// Returns the usual forms that agree with what is declared, and then the rare ones.
/// In each list, those with the program's own cells come first.
pub fn candidates(signature: &Signature, declared: &Form) -> [Vec<Candidate>; 2] {
    let is_network = signature.takes("action_mask") || signature.takes("actions");
    let mut numbers = NUMBERS;
    numbers.swap(0, usize::from(is_network));
    let own = Vec::from_iter(signature.own_cells.iter().map(String::as_str));
    let mut forms = Vec::new();
    for (family, is_own) in [(&own[..], true), (&numbers, false), (&CHARACTERS, false)] {
        let mut all_cells = Vec::from_iter(family.iter().map(|&cells| cells.to_owned()));
        // A function that is not told its colour may always play the second.
        if !signature.takes("player") {
            all_cells.extend(family.iter().filter_map(|cells| with_discs_exchanged(cells)));
        }
        let bordered = all_cells.iter().flat_map(|cells| with_borders(cells, signature));
        all_cells.extend(Vec::from_iter(bordered));
        for container in CONTAINERS {
            for cells in &all_cells {
                for (spelling, _) in SPELLINGS {
                    let wants_numpy = is_network || (spelling == SCORES && signature.uses_numpy);
                    let form = match container {
                        _ if !signature.takes("board") => Form::new(LISTS, cells, spelling),
                        _ if wants_numpy => Form::new(NUMPY, cells, spelling),
                        NUMPY if !has_numbers(cells) && !signature.uses_numpy => continue,
                        TEXT if has_numbers(cells) => continue,
                        _ => Form::new(container, cells, spelling),
                    };
                    let counts_a_border =
                        spelling.contains("from-1") || spelling.contains("border");
                    if !form.has_border() || counts_a_border || declared.spelling.is_some() {
                        forms.push(Candidate { form: declared.or(form), is_own });
                    }
                }
            }
        }
    }
    let mut seen = HashSet::new();
    forms.retain(|it| seen.insert(it.form.clone()));
    let is_usual = |Candidate { form, .. }: &Candidate| {
        !form.has_border()
            && SPELLINGS[..USUAL_SPELLINGS].iter().any(|it| form.spelling == Some(it.0))
    };
    let (usual, rare) = forms.into_iter().partition(is_usual);
    [usual, rare]
}

/// Whether the discs among `cells` are numbers.
pub fn has_numbers(cells: &str) -> bool {
    cells.split(',').nth(1).is_some_and(|black| black.parse::<i64>().is_ok())
}

fn with_discs_exchanged(cells: &str) -> Option<String> {
    let [empty, black, white] = Vec::from_iter(cells.split(','))[..] else { return None };
    Some(format!("{empty},{white},{black}"))
}

/// Adds each likely border to `cells`: the program's own, or else an unused value or the empty one.
fn with_borders(cells: &str, signature: &Signature) -> Vec<String> {
    let unused = if has_numbers(cells) { "3" } else { "?" };
    let mut borders = Vec::from_iter(signature.own_borders.iter().map(String::as_str));
    if borders.is_empty() {
        borders.extend(cells.split(',').take(1).chain([unused]));
    }
    borders.iter().map(|border| format!("{cells},{border}")).collect()
}
