//! Lists the forms that a Python function may expect, with the likeliest first.

use std::collections::HashSet;

use super::interview::Signature;
use crate::bots::form::{
    BOARD_CONTAINERS, COMMON_SQUARE_NOTATIONS, Form, LISTS, NUMPY, PROTOCOL_CELLS, SCORES,
    SQUARE_NOTATIONS, TEXT,
};

const NUMBERS: [&str; 5] = [PROTOCOL_CELLS, "0,1,-1", "0,-1,1", "-1,0,1", "2,0,1"];
pub const CHARACTERS: [&str; 9] =
    [".,X,O", "space,X,O", "-,X,O", ".,x,o", ".,B,W", "space,B,W", "-,B,W", ".,b,w", ".,@,o"];

const BORDERED_SPELLINGS: [&str; 3] = ["row,column-from-1", "column,row-from-1", "bordered-index"];

/// A form that the search will try.
pub struct Candidate {
    pub form: Form,
    /// Whether the form's cell values come from constants in the program's own code.
    pub is_own: bool,
}

/// Returns two lists of the forms that agree with `declared`: the common forms, and then the rare
/// forms. In each list, the forms with the program's own cell values come first.
pub fn candidates(signature: &Signature, declared: &Form) -> [Vec<Candidate>; 2] {
    let is_network = signature.takes("action_mask") || signature.takes("actions");
    let mut numbers = NUMBERS;
    // Most neural networks expect the discs as 1 and -1, so those values are tried first for a
    // network.
    numbers.swap(0, usize::from(is_network));
    let own = Vec::from_iter(signature.own_cells.iter().map(String::as_str));
    let containers = if signature.takes("board") { &BOARD_CONTAINERS[..] } else { &[LISTS] };
    let [mut usual, mut rare] = [Vec::new(), Vec::new()];
    for (family, is_own) in [(&own[..], true), (&numbers, false), (&CHARACTERS, false)] {
        let all_cells = variations(family, signature);
        for &container in containers {
            for cells in all_cells.iter().filter(|it| container != TEXT || !has_numbers(it)) {
                for (place, (spelling, _)) in SQUARE_NOTATIONS.into_iter().enumerate() {
                    let form = Form::new(container, cells, spelling);
                    if form.has_border() && !BORDERED_SPELLINGS.contains(&spelling) {
                        continue;
                    }
                    let form = declared.or(form);
                    let wants_numpy = is_network || (spelling == SCORES && signature.uses_numpy);
                    let is_usual_container = match container {
                        NUMPY => has_numbers(cells),
                        _ => !wants_numpy || !signature.takes("board"),
                    };
                    let is_usual =
                        is_usual_container && place < COMMON_SQUARE_NOTATIONS && !form.has_border();
                    if is_usual { &mut usual } else { &mut rare }.push(Candidate { form, is_own });
                }
            }
        }
    }
    let mut seen = HashSet::new();
    [usual, rare].map(|mut tier| {
        tier.retain(|it| seen.insert(it.form.clone()));
        tier
    })
}

/// Returns each set of cell values in `family`, followed by its variations: with the colours
/// swapped if the function is not told its colour, and with a border.
fn variations(family: &[&str], signature: &Signature) -> Vec<String> {
    let mut plain = Vec::from_iter(family.iter().map(|&cells| cells.to_owned()));
    // A function that is not told its colour may always play as the second disc value, so each set
    // is also tried with the colours swapped.
    if !signature.takes("player") {
        plain.extend(family.iter().filter_map(|cells| with_discs_exchanged(cells)));
    }
    let bordered = Vec::from_iter(plain.iter().flat_map(|cells| with_borders(cells, signature)));
    [plain, bordered].concat()
}

/// Returns whether `cells` represents the discs as numbers rather than as characters.
pub fn has_numbers(cells: &str) -> bool {
    cells.split(',').nth(1).is_some_and(|black| black.parse::<i64>().is_ok())
}

fn with_discs_exchanged(cells: &str) -> Option<String> {
    let [empty, black, white] = Vec::from_iter(cells.split(','))[..] else { return None };
    Some(format!("{empty},{white},{black}"))
}

/// Returns `cells` extended by each likely value for a border. The program's own border values are
/// used if it declares any. Otherwise the value of an empty square and an unused value are tried.
fn with_borders(cells: &str, signature: &Signature) -> Vec<String> {
    let unused = if has_numbers(cells) { "3" } else { "?" };
    let mut borders = Vec::from_iter(signature.own_borders.iter().map(String::as_str));
    if borders.is_empty() {
        borders.extend(cells.split(',').take(1).chain([unused]));
    }
    borders.iter().map(|border| format!("{cells},{border}")).collect()
}
