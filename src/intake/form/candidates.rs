//! Lists the forms (board and move formats) that a Python function may expect, with the likeliest
//! first.

use std::collections::HashSet;

use super::driver_link::FunctionSignature;
use crate::bots::form::{
    BoardAndMoveFormat, COMMON_SQUARE_NOTATION_COUNT, JSON_PROTOCOL_CELL_VALUES,
    NESTED_LISTS_BOARD_TYPE, NUMPY_BOARD_TYPE, PYTHON_BOARD_TYPES, SCORE_PER_SQUARE_NOTATION,
    SQUARE_NOTATIONS, STRING_BOARD_TYPE,
};

const NUMERIC_CELL_VALUES: [&str; 5] =
    [JSON_PROTOCOL_CELL_VALUES, "0,1,-1", "0,-1,1", "-1,0,1", "2,0,1"];
pub const CHARACTER_CELL_VALUES: [&str; 9] =
    [".,X,O", "space,X,O", "-,X,O", ".,x,o", ".,B,W", "space,B,W", "-,B,W", ".,b,w", ".,@,o"];

const NOTATIONS_FOR_BORDERED_BOARD: [&str; 3] =
    ["row,column-from-1", "column,row-from-1", "bordered-index"];

/// A form (a board and move format) that will be tried on a Python function.
pub struct CandidateBoardFormat {
    pub form: BoardAndMoveFormat,
    /// Whether the values for empty, black and white squares come from constants in the bot's
    /// source code, such as `BLACK = 1`.
    pub uses_programs_constants: bool,
}

/// Lists the board and move formats to try on a Python function, keeping only those that agree with
/// what the user has `declared`. Returns the common formats, and then the rare ones. In each list,
/// formats whose cell values come from constants in the bot's code come first.
pub fn board_formats_to_try(
    signature: &FunctionSignature,
    declared: &BoardAndMoveFormat,
) -> [Vec<CandidateBoardFormat>; 2] {
    let is_network =
        signature.takes_argument_for("action_mask") || signature.takes_argument_for("actions");
    let mut numbers = NUMERIC_CELL_VALUES;
    // Most neural networks expect the discs as 1 and -1, so those values are tried first for a
    // network.
    numbers.swap(0, usize::from(is_network));
    let own = Vec::from_iter(signature.own_cells.iter().map(String::as_str));
    let containers = if signature.takes_argument_for("board") {
        &PYTHON_BOARD_TYPES[..]
    } else {
        &[NESTED_LISTS_BOARD_TYPE]
    };
    let [mut usual, mut rare] = [Vec::new(), Vec::new()];
    for (family, uses_programs_constants) in
        [(&own[..], true), (&numbers, false), (&CHARACTER_CELL_VALUES, false)]
    {
        let all_cells = cell_value_variations(family, signature);
        for &container in containers {
            for cells in all_cells
                .iter()
                .filter(|it| container != STRING_BOARD_TYPE || !represents_discs_as_numbers(it))
            {
                for (place, (spelling, _)) in SQUARE_NOTATIONS.into_iter().enumerate() {
                    let form = BoardAndMoveFormat::new(container, cells, spelling);
                    if form.has_border() && !NOTATIONS_FOR_BORDERED_BOARD.contains(&spelling) {
                        continue;
                    }
                    let form = declared.with_defaults_from(form);
                    let wants_numpy = is_network
                        || (spelling == SCORE_PER_SQUARE_NOTATION && signature.uses_numpy);
                    let is_usual_container = match container {
                        NUMPY_BOARD_TYPE => represents_discs_as_numbers(cells),
                        _ => !wants_numpy || !signature.takes_argument_for("board"),
                    };
                    let is_usual = is_usual_container
                        && place < COMMON_SQUARE_NOTATION_COUNT
                        && !form.has_border();
                    if is_usual { &mut usual } else { &mut rare }
                        .push(CandidateBoardFormat { form, uses_programs_constants });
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

/// Returns each way of writing empty, black and white squares in `family`, followed by variations:
/// with the colours swapped if the function is not told its colour, and with a fourth value for
/// padding cells around the board.
fn cell_value_variations(family: &[&str], signature: &FunctionSignature) -> Vec<String> {
    let mut plain = Vec::from_iter(family.iter().map(|&cells| cells.to_owned()));
    // A function that is not told its colour may assume that its own discs have White's value, so
    // each set of cell values is also tried with the values of Black and White swapped.
    if !signature.takes_argument_for("player") {
        plain.extend(family.iter().filter_map(|cells| cell_values_with_colours_swapped(cells)));
    }
    let bordered =
        Vec::from_iter(plain.iter().flat_map(|cells| cell_encodings_with_border(cells, signature)));
    [plain, bordered].concat()
}

/// Returns whether `cells` represents the discs as numbers rather than as characters.
pub fn represents_discs_as_numbers(cells: &str) -> bool {
    cells.split(',').nth(1).is_some_and(|black| black.parse::<i64>().is_ok())
}

fn cell_values_with_colours_swapped(cells: &str) -> Option<String> {
    let [empty, black, white] = Vec::from_iter(cells.split(','))[..] else { return None };
    Some(format!("{empty},{white},{black}"))
}

/// Returns copies of `cells` (the values for empty, black and white squares), each with a fourth
/// value for the padding cells that some bots expect around the board. That value comes from the
/// bot's constants, such as `BORDER`, if it has any. Otherwise the value of an empty square and an
/// unused value are tried.
fn cell_encodings_with_border(cells: &str, signature: &FunctionSignature) -> Vec<String> {
    let unused = if represents_discs_as_numbers(cells) { "3" } else { "?" };
    let mut borders = Vec::from_iter(signature.own_borders.iter().map(String::as_str));
    if borders.is_empty() {
        borders.extend(cells.split(',').take(1).chain([unused]));
    }
    borders.iter().map(|border| format!("{cells},{border}")).collect()
}
