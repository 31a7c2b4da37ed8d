//! Searches for a form under which a Python function gives legal moves, and checks that no other
//! plausible form makes the function play differently.
//!
//! In this file, a form "fits" if nearly all answers under it are legal, and the "place" of a test
//! position is its index in the list of trial games.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context, Result};

use super::candidates::{CHARACTER_CELL_VALUES, CandidateBoardFormat, represents_discs_as_numbers};
use super::driver_link::{FunctionCallResult, FunctionSignature, TestBoardVariant};
use super::positions::LATE_GAME_POSITION_COUNT;
use crate::bots::form::{
    BoardAndMoveFormat, FLAT_LIST_BOARD_TYPE, NUMPY_BOARD_TYPE, SCORE_PER_SQUARE_NOTATION,
    STRING_BOARD_TYPE,
};
use crate::othello::Game;

/// The fewest answers that a Python function must give with a board and move format before that
/// format is accepted. At most one answer in this many may be illegal.
const MIN_ANSWERS_TO_ACCEPT_FORMAT: usize = 10;
/// How long a Python function may think in total while two board and move formats are compared to
/// see whether it plays differently with them. The comparison stops after this time, but always
/// covers at least `MIN_ANSWERS_TO_ACCEPT_FORMAT` positions.
const MAX_FORMAT_COMPARISON_TIME: Duration = Duration::from_secs(2);
/// The base time limit for a Python function's first call with a new board format, once another
/// format has given legal moves. The full limit adds ten times the slowest call with such a format.
/// The limit is short because, with a wrong format, a function may search for a legal move for
/// ever.
const MIN_FIRST_CALL_TIMEOUT: Duration = Duration::from_millis(250);
/// How many times a call is repeated to see whether the function plays at random.
const RANDOMNESS_CHECK_CALL_COUNT: usize = 3;
/// The number of positions after which a function that has not read the board's cells is assumed
/// never to read them.
const MAX_POSITIONS_WITHOUT_READING_BOARD: usize = 40;

/// The result of a search for the board and move format that a Python function uses.
pub enum BoardFormatSearchResult {
    /// The function gives legal moves with this board and move format, and no other plausible
    /// format makes it play differently.
    Fits(BoardAndMoveFormat),
    /// Two board and move formats both give legal moves, but the function answers differently with
    /// them in this game's position.
    FormsDisagree([(BoardAndMoveFormat, FunctionCallResult); 2], Box<Game>),
    /// With this board format the function reads the board and gives legal moves, but plays the
    /// same whoever owns the discs.
    IgnoresDiscColours(BoardAndMoveFormat),
    /// No board and move format gives enough legal moves. The fields are the format that came
    /// closest with its first wrong answer, and the game in which that answer was given.
    NoneFits((BoardAndMoveFormat, FunctionCallResult), Box<Game>),
}

/// A callback that asks the Python function for a move. Its arguments are the board and move
/// format, the game, whether to pass the real board or an altered one, and the time limit.
pub type AskForMoveCallback<'a> = &'a mut dyn FnMut(
    &BoardAndMoveFormat,
    &Game,
    TestBoardVariant,
    Duration,
) -> Result<FunctionCallResult>;

/// A search for the board and move format that one Python function uses, with the answers that the
/// function has given so far.
pub struct BoardFormatSearch<'a> {
    signature: &'a FunctionSignature,
    games: &'a [Game],
    ask: AskForMoveCallback<'a>,
    move_time: Duration,
    /// The extra time that all calls together may still take beyond `move_time`. It allows for a
    /// slow first call, such as one that runs a just-in-time compiler.
    extra_time_left: Duration,
    time_spent: Duration,
    slowest_legal_answer_time: Option<Duration>,
    /// The function's answers so far, keyed by the board and move format and by the index into
    /// `games`.
    answers: HashMap<(BoardAndMoveFormat, usize), FunctionCallResult>,
    /// The sets of values for empty, black and white squares with which the function timed out
    /// before giving any legal move. Other board formats with the same values are not tried.
    timed_out_cell_values: Vec<Vec<String>>,
}

impl<'a> BoardFormatSearch<'a> {
    pub fn new(
        signature: &'a FunctionSignature,
        games: &'a [Game],
        ask: AskForMoveCallback<'a>,
        move_time: Duration,
        extra_time_left: Duration,
    ) -> Self {
        BoardFormatSearch {
            signature,
            games,
            ask,
            move_time,
            extra_time_left,
            time_spent: Duration::ZERO,
            slowest_legal_answer_time: None,
            answers: HashMap::new(),
            timed_out_cell_values: Vec::new(),
        }
    }

    /// Finds the first board and move format in `tiers` with which the function gives legal moves,
    /// and checks that no other plausible format in the same list makes it play differently. A
    /// later list is tried only if no format in an earlier list gives legal moves.
    pub fn find_first_working_format(
        &mut self,
        tiers: &[Vec<CandidateBoardFormat>],
        declared: &BoardAndMoveFormat,
    ) -> Result<BoardFormatSearchResult> {
        for tier in tiers {
            for (place, first) in tier.iter().enumerate() {
                if !self.gives_legal_moves(&first.form)? {
                    continue;
                }
                // Collect the remaining formats, to check that none of them makes the function play
                // differently. If the working format takes its cell values from constants in the
                // bot's code, such as `BLACK = 1`, it is trusted over formats that do not, and
                // those are left out.
                let others = tier[place + 1..]
                    .iter()
                    .filter(|it| it.uses_programs_constants || !first.uses_programs_constants);
                let others = Vec::from_iter(others.map(|CandidateBoardFormat { form, .. }| form));
                return Ok(match self.compare_with_other_formats(&first.form, &others)? {
                    BoardFormatSearchResult::Fits(form)
                        if declared.cell_values.is_none()
                            && self.ignores_disc_colours(&form)? =>
                    {
                        BoardFormatSearchResult::IgnoresDiscColours(form)
                    }
                    fit => fit,
                });
            }
        }
        // No board format gives enough legal moves, so the one that came closest is chosen for the
        // error message. Formats are ranked by their legal moves beyond the first two, which may be
        // luck, and then by whether their cell values come from constants in the bot's code.
        let merit = |candidate: &&CandidateBoardFormat| {
            let CandidateBoardFormat { form, uses_programs_constants } = candidate;
            let answers = || self.cached_call_results_for(form);
            let legal = answers()
                .filter(|&(place, it)| self.is_returned_move_legal(form, place, it))
                .count();
            (
                legal.saturating_sub(2),
                *uses_programs_constants,
                legal,
                answers().any(|(_, it)| it.returned_square(form).is_some()),
            )
        };
        let nearest =
            tiers.iter().flatten().rev().max_by_key(merit).context("no form was tried")?;
        let nearest = &nearest.form;
        let mut wrong = self
            .cached_call_results_for(nearest)
            .filter(|&(place, it)| !self.is_returned_move_legal(nearest, place, it));
        let (place, answer) =
            wrong.next().map(|(place, it)| (place, it.clone())).unwrap_or_default();
        Ok(BoardFormatSearchResult::NoneFits((nearest.clone(), answer), self.games[place].into()))
    }

    /// Checks that the function plays the same with `form`, a board and move format that gives
    /// legal moves, as with each plausible alternative in `others`. Returns the first disagreement,
    /// or else the format to use.
    ///
    /// That format is normally `form`. An alternative that holds the board in another Python type
    /// is used instead if the function overwrites the board that it is given only with `form`,
    /// which suggests that it was written for the other type.
    fn compare_with_other_formats(
        &mut self,
        form: &BoardAndMoveFormat,
        others: &[&BoardAndMoveFormat],
    ) -> Result<BoardFormatSearchResult> {
        for (place, &rival) in others.iter().enumerate() {
            if !self.is_plausible_alternative(form, rival) || !self.gives_legal_moves(rival)? {
                continue;
            }
            // `row[:]` copies a list but not a NumPy array, and `board.copy()` copies an array but
            // not the rows of a nested list. So a function that modifies the caller's board with
            // only one of these two types was written for the other type.
            if form.container != rival.container {
                match [form, rival].map(|it| self.has_function_modified_board(it)) {
                    [true, false] => {
                        return self.compare_with_other_formats(rival, &others[place + 1..]);
                    }
                    [false, true] => continue,
                    _ => {}
                }
            }
            if let Some(difference) = self.find_position_distinguishing_formats(form, rival)? {
                return Ok(difference);
            }
        }
        Ok(BoardFormatSearchResult::Fits(form.clone()))
    }

    /// Returns whether the function might have been written for the board and move format `other`,
    /// although it gives legal moves with `form`. If so, the two formats must be compared before
    /// `form` is accepted.
    ///
    /// `other` must hold the board in the same Python type as `form`, or in a type that can replace
    /// it: a NumPy array for lists, or a flat list for a string.
    ///
    /// Two more rules keep the comparisons few. If the function can move legally without reading
    /// the board, every format seems to work, so `other` must share either its cell values or its
    /// square notation with `form`. Otherwise, if `form` has numbers as cells, only the first set
    /// in `CHARACTER_CELL_VALUES` is compared among the formats with characters, because a function
    /// that works with any such set also works with that one.
    fn is_plausible_alternative(
        &self,
        form: &BoardAndMoveFormat,
        other: &BoardAndMoveFormat,
    ) -> bool {
        let may_want_numpy = self.signature.uses_numpy || self.has_function_modified_board(form);
        let [cells, other_cells] =
            [form, other].map(|it| it.cell_values.as_deref().unwrap_or_default());
        let takes_cells =
            ["board", "player", "opponent"].iter().any(|it| self.signature.takes_argument_for(it));
        let is_near = match self.can_move_legally_without_board(form) {
            true => {
                cells == other_cells
                    || (takes_cells && form.square_notation == other.square_notation)
            }
            false => {
                represents_discs_as_numbers(other_cells)
                    || !represents_discs_as_numbers(cells)
                    || other_cells == CHARACTER_CELL_VALUES[0]
            }
        };
        let can_stand_in = match (form.container, other.container) {
            (_, Some(NUMPY_BOARD_TYPE)) => may_want_numpy,
            containers => containers == (Some(STRING_BOARD_TYPE), Some(FLAT_LIST_BOARD_TYPE)),
        };
        is_near && (form.container == other.container || can_stand_in)
    }

    /// Returns whether the function's moves can be legal even if it misreads the board. That is so
    /// when the function is given the legal moves or the game's history, or returns a score for
    /// each square.
    fn can_move_legally_without_board(&self, form: &BoardAndMoveFormat) -> bool {
        let sources = ["legal_moves", "action_mask", "actions", "history"];
        form.square_notation == Some(SCORE_PER_SQUARE_NOTATION)
            || sources.iter().any(|it| self.signature.takes_argument_for(it))
    }

    /// Returns whether the function reads the board's cells, and yet never plays differently when
    /// the black and white discs are swapped.
    fn ignores_disc_colours(&mut self, form: &BoardAndMoveFormat) -> Result<bool> {
        if !self.signature.takes_argument_for("board") || !self.can_move_legally_without_board(form)
        {
            return Ok(false);
        }
        let mut reads_cells = false;
        for (asked, place) in self.position_indexes_to_compare().enumerate() {
            let real = self.call_function_cached(form, place)?.returned_square(form);
            let mut show = |shown| (self.ask)(form, &self.games[place], shown, self.move_time);
            if show(TestBoardVariant::Exchanged)?.returned_square(form) != real {
                return Ok(false);
            }
            if !reads_cells {
                let answer = show(TestBoardVariant::Unreadable)?;
                reads_cells = answer.read_cells || answer.has_crashed;
            }
            if asked >= MAX_POSITIONS_WITHOUT_READING_BOARD && !reads_cells {
                break;
            }
        }
        Ok(reads_cells)
    }

    fn position_indexes_to_compare(&self) -> impl Iterator<Item = usize> + use<> {
        (0..MIN_ANSWERS_TO_ACCEPT_FORMAT).chain(LATE_GAME_POSITION_COUNT..self.games.len())
    }

    /// Returns whether nearly all of the function's moves are legal with the board and move format
    /// `form`, in test positions where a misread board seldom gives a legal move. The function is
    /// asked only until the result is clear.
    fn gives_legal_moves(&mut self, form: &BoardAndMoveFormat) -> Result<bool> {
        let values = empty_black_white_cell_values(form);
        let mut wrong = 0;
        for place in 0..LATE_GAME_POSITION_COUNT {
            if self.timed_out_cell_values.contains(&values) {
                break;
            }
            let answer = self.call_function_cached(form, place)?;
            let asked = place + 1;
            wrong += usize::from(!self.is_returned_move_legal(form, place, &answer));
            if answer.is_late && wrong == asked {
                self.timed_out_cell_values.push(values.clone());
            } else if asked >= MIN_ANSWERS_TO_ACCEPT_FORMAT
                && wrong * MIN_ANSWERS_TO_ACCEPT_FORMAT <= asked
            {
                return Ok(true);
            } else if (wrong == asked && asked > 1)
                || wrong * MIN_ANSWERS_TO_ACCEPT_FORMAT > LATE_GAME_POSITION_COUNT
            {
                break;
            }
        }
        Ok(false)
    }

    /// Looks for a test position in which the function chooses different moves with the board and
    /// move formats `form` and `rival`. Returns `None` if no such position is found in time, or if
    /// the formats have the same cell values and the function plays at random.
    fn find_position_distinguishing_formats(
        &mut self,
        form: &BoardAndMoveFormat,
        rival: &BoardAndMoveFormat,
    ) -> Result<Option<BoardFormatSearchResult>> {
        let deadline = self.time_spent + MAX_FORMAT_COMPARISON_TIME;
        let [values, rival_values] =
            [form, rival].map(|it| BTreeSet::from_iter(empty_black_white_cell_values(it)));
        let has_same_values =
            values == rival_values && form.square_notation == rival.square_notation;
        // If the two board formats only swap the values for black and white discs, a few positions
        // are enough to show that the function plays alike with both, unless its code treats one
        // colour specially.
        let is_exchange = has_same_values && form.cell_values != rival.cell_values;
        let few_suffice = is_exchange
            && self.signature.takes_argument_for("player")
            && !self.signature.tests_colour;
        for (asked, place) in self.position_indexes_to_compare().enumerate() {
            if asked >= MIN_ANSWERS_TO_ACCEPT_FORMAT && (few_suffice || self.time_spent > deadline)
            {
                break;
            }
            let [ours, theirs] =
                [self.call_function_cached(form, place)?, self.call_function_cached(rival, place)?];
            if ours.is_late
                || theirs.is_late
                || ours.returned_square(form) == theirs.returned_square(rival)
            {
                continue;
            }
            // The function chose different moves with the two board formats. If it plays at random,
            // that proves nothing, so two formats with the same cell values (in another order or
            // Python type) are then treated as equivalent.
            if has_same_values
                && (self.plays_randomly_in_position(form, place)?
                    || self.plays_randomly_in_position(rival, place)?)
            {
                break;
            }
            let answers = [(form.clone(), ours), (rival.clone(), theirs)];
            return Ok(Some(BoardFormatSearchResult::FormsDisagree(
                answers,
                self.games[place].into(),
            )));
        }
        Ok(None)
    }

    /// Returns whether the function gives different answers when it is asked repeatedly about the
    /// same position in the same board and move format.
    fn plays_randomly_in_position(
        &mut self,
        form: &BoardAndMoveFormat,
        place: usize,
    ) -> Result<bool> {
        let first = self.call_function_cached(form, place)?.returned_square(form);
        for _ in 0..RANDOMNESS_CHECK_CALL_COUNT {
            if (self.ask)(form, &self.games[place], TestBoardVariant::Real, self.move_time)?
                .returned_square(form)
                != first
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the key under which an answer is cached. The square notation is left out of the key,
    /// because one answer can be read in every notation. The exception is a function that takes
    /// `legal_moves`, whose input depends on the notation.
    fn answer_cache_key(
        &self,
        form: &BoardAndMoveFormat,
        place: usize,
    ) -> (BoardAndMoveFormat, usize) {
        let square_notation =
            form.square_notation.filter(|_| self.signature.takes_argument_for("legal_moves"));
        (BoardAndMoveFormat { square_notation, ..form.clone() }, place)
    }

    /// Returns the function's answer in the test position with the index `place`, using the board
    /// and move format `form`. The function is called only if the answer is not cached yet.
    fn call_function_cached(
        &mut self,
        form: &BoardAndMoveFormat,
        place: usize,
    ) -> Result<FunctionCallResult> {
        let question = self.answer_cache_key(form, place);
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        let limit = match self.slowest_legal_answer_time.filter(|_| place == 0) {
            Some(slowest) => MIN_FIRST_CALL_TIMEOUT + 10 * slowest,
            None => {
                self.move_time + self.extra_time_left * u32::from(place < LATE_GAME_POSITION_COUNT)
            }
        };
        let answer = (self.ask)(form, &self.games[place], TestBoardVariant::Real, limit)?;
        self.time_spent += answer.time;
        self.extra_time_left =
            self.extra_time_left.saturating_sub(answer.time.saturating_sub(self.move_time));
        if place + 1 >= MIN_ANSWERS_TO_ACCEPT_FORMAT
            && place < LATE_GAME_POSITION_COUNT
            && self.is_returned_move_legal(form, place, &answer)
        {
            let times =
                self.cached_call_results_for(form).map(|(_, it)| it.time).chain([answer.time]);
            self.slowest_legal_answer_time = times.max().max(self.slowest_legal_answer_time);
        }
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    fn cached_call_results_for<'b>(
        &'b self,
        form: &'b BoardAndMoveFormat,
    ) -> impl Iterator<Item = (usize, &'b FunctionCallResult)> {
        (0..LATE_GAME_POSITION_COUNT).map_while(|place| {
            Some((place, self.answers.get(&self.answer_cache_key(form, place))?))
        })
    }

    fn is_returned_move_legal(
        &self,
        form: &BoardAndMoveFormat,
        place: usize,
        answer: &FunctionCallResult,
    ) -> bool {
        answer
            .returned_square(form)
            .is_some_and(|it| self.games[place].position().legal_moves().contains(it))
    }

    fn has_function_modified_board(&self, form: &BoardAndMoveFormat) -> bool {
        self.cached_call_results_for(form).any(|(_, answer)| answer.changed_board)
    }
}

/// Returns the values that the board format `form` uses for an empty square, Black and White. A
/// fourth value, for padding cells around the board, is left out.
fn empty_black_white_cell_values(form: &BoardAndMoveFormat) -> Vec<String> {
    form.cell_values.iter().flat_map(|cells| cells.split(',')).take(3).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::form::NESTED_LISTS_BOARD_TYPE;
    use crate::intake::form::candidates::board_formats_to_try;
    use crate::intake::form::positions::games_reaching_test_positions;
    use crate::othello::{Size, Square};

    /// Runs a search against `play`, which stands in for the Python function, and returns the
    /// result and the number of calls. The square that `play` returns is treated as if it were
    /// written as (row, column).
    fn search(
        mut play: impl FnMut(&BoardAndMoveFormat, &Game) -> Option<Square>,
    ) -> (BoardFormatSearchResult, usize) {
        let signature = FunctionSignature {
            roles: vec!["board".into(), "player".into()],
            ..FunctionSignature::default()
        };
        let mut calls = 0;
        let mut ask = |form: &BoardAndMoveFormat, game: &Game, _, _| {
            calls += 1;
            let squares = play(form, game)
                .into_iter()
                .flat_map(|it| [("row,column", it), ("column,row", it.transposed())]);
            let squares =
                squares.map(|(spelling, it)| (spelling.to_owned(), it.to_string())).collect();
            Ok(FunctionCallResult { squares, ..FunctionCallResult::default() })
        };
        let games = games_reaching_test_positions(Size::Six);
        let finding =
            BoardFormatSearch::new(&signature, &games, &mut ask, Duration::ZERO, Duration::ZERO)
                .find_first_working_format(
                    &board_formats_to_try(&signature, &BoardAndMoveFormat::default()),
                    &BoardAndMoveFormat::default(),
                );
        (finding.unwrap(), calls)
    }

    fn first_move(game: &Game) -> Option<Square> {
        game.position().legal_moves().next()
    }

    #[test]
    fn the_usual_form_takes_few_calls() {
        let (finding, calls) = search(|form, game| {
            first_move(game).filter(|_| form.cell_values.as_deref() == Some("0,1,2"))
        });
        assert!(
            matches!(finding, BoardFormatSearchResult::Fits(form) if form == BoardAndMoveFormat::new(NESTED_LISTS_BOARD_TYPE, "0,1,2", "row,column"))
        );
        assert_eq!(calls, 20);
    }

    #[test]
    fn nine_legal_answers_in_ten_fit_and_eight_do_not() {
        for (every, fits) in [(10, true), (5, false)] {
            let mut calls = 0;
            let (finding, _) = search(|form, game| {
                first_move(game)
                    .filter(|_| {
                        form.container == Some(NESTED_LISTS_BOARD_TYPE)
                            && form.cell_values.as_deref() == Some("0,1,-1")
                    })
                    .filter(|_| {
                        calls += 1;
                        calls % every != 0
                    })
            });
            assert_eq!(matches!(finding, BoardFormatSearchResult::Fits(_)), fits);
        }
    }

    #[test]
    fn two_forms_that_differ_only_in_the_opening_are_a_doubt() {
        let (finding, _) = search(|form, game| match form.cell_values.as_deref() {
            Some("0,1,-1") if game.moves().len() < 10 => game.position().legal_moves().last(),
            _ => first_move(game),
        });
        assert!(
            matches!(finding, BoardFormatSearchResult::FormsDisagree(_, game) if game.moves().len() < 10)
        );
    }
}
