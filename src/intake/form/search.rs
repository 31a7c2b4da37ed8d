//! Searches for a form under which a Python function gives legal moves, and checks that no other
//! plausible form makes the function play differently.
//!
//! In this file, a form "fits" if nearly all answers under it are legal, and the "place" of a test
//! position is its index in the list of trial games.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context, Result};

use super::candidates::{CHARACTERS, Candidate, has_numbers};
use super::interview::{FunctionAnswer, Shown, Signature};
use super::positions::DIAGNOSTIC_POSITIONS;
use crate::bots::form::{FLAT, Form, NUMPY, SCORES, TEXT};
use crate::othello::Game;

/// The fewest answers that are needed to accept a form. At most one answer in this many may be
/// illegal.
const ANSWERS_NEEDED: usize = 10;
/// How long the function may think in total while two forms are compared. After this time, the
/// comparison covers only the first `ANSWERS_NEEDED` positions, whose answers are already known.
const TIME_FOR_COMPARING: Duration = Duration::from_secs(2);
/// The base time limit for the first call under a new form, once another form has given legal
/// answers. The full limit adds ten times the slowest call under such a form. The limit is short
/// because, under a wrong form, a function may search for a legal move for ever.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);
/// How many times a call is repeated to see whether the function plays at random.
const REPEATS: usize = 3;
/// The number of positions after which a function that has not read the board's cells is assumed
/// never to read them.
const FEW_POSITIONS: usize = 40;

/// The result of a search for a function's form.
pub enum FormFit {
    /// The function gives legal moves under this form, and no rival form makes it play differently.
    Fits(Form),
    /// Two forms both give legal moves, but the function answers differently under them in this
    /// game's position.
    Differ([(Form, FunctionAnswer); 2], Box<Game>),
    /// Under this form the function reads the cells and gives legal moves, but plays the same
    /// whoever owns the discs.
    IgnoresDiscs(Form),
    /// No form gives enough legal moves. The fields are the form that came closest with its first
    /// wrong answer, and the game in which that answer was given.
    NoneFits((Form, FunctionAnswer), Box<Game>),
}

/// A callback that asks the Python function for a move. Its arguments are the form, the game, the
/// board to show, and the time limit.
pub type Ask<'a> = &'a mut dyn FnMut(&Form, &Game, Shown, Duration) -> Result<FunctionAnswer>;

/// A search for the form of one Python function, with the answers that the function has given so
/// far.
pub struct Search<'a> {
    signature: &'a Signature,
    games: &'a [Game],
    ask: Ask<'a>,
    move_time: Duration,
    /// The extra time that all calls together may still take beyond `move_time`. It allows for a
    /// slow first call, such as one that runs a just-in-time compiler.
    spare_time: Duration,
    time_spent: Duration,
    slowest_legal: Option<Duration>,
    /// The answers so far, by form and by index into `games`.
    answers: HashMap<(Form, usize), FunctionAnswer>,
    /// The sets of cell values under which the function timed out before giving any legal answer.
    /// Other forms with the same values are not tried.
    endless: Vec<Vec<String>>,
}

impl<'a> Search<'a> {
    pub fn new(
        signature: &'a Signature,
        games: &'a [Game],
        ask: Ask<'a>,
        move_time: Duration,
        spare_time: Duration,
    ) -> Self {
        Search {
            signature,
            games,
            ask,
            move_time,
            spare_time,
            time_spent: Duration::ZERO,
            slowest_legal: None,
            answers: HashMap::new(),
            endless: Vec::new(),
        }
    }

    /// Finds the first form in `tiers` that fits, and compares it with its rivals in the same list.
    /// A later list is tried only if no form in an earlier list fits.
    pub fn find(&mut self, tiers: &[Vec<Candidate>], declared: &Form) -> Result<FormFit> {
        for tier in tiers {
            for (place, first) in tier.iter().enumerate() {
                if !self.fits(&first.form)? {
                    continue;
                }
                // A form whose cell values come from the program's own constants wins a tie against
                // any form with other values, so those forms are not compared.
                let others = tier[place + 1..].iter().filter(|it| it.is_own || !first.is_own);
                let others = Vec::from_iter(others.map(|Candidate { form, .. }| form));
                return Ok(match self.weigh_against(&first.form, &others)? {
                    FormFit::Fits(form)
                        if declared.cells.is_none() && self.ignores_discs(&form)? =>
                    {
                        FormFit::IgnoresDiscs(form)
                    }
                    fit => fit,
                });
            }
        }
        // No form fits, so the closest form is reported. One or two legal answers may be luck, and
        // therefore count for less than having the program's own cell values.
        let merit = |Candidate { form, is_own }: &&Candidate| {
            let answers = || self.answers_to(form);
            let legal = answers().filter(|&(place, it)| self.is_legal(form, place, it)).count();
            (
                legal.saturating_sub(2),
                *is_own,
                legal,
                answers().any(|(_, it)| it.square(form).is_some()),
            )
        };
        let nearest =
            tiers.iter().flatten().rev().max_by_key(merit).context("no form was tried")?;
        let nearest = &nearest.form;
        let mut wrong =
            self.answers_to(nearest).filter(|&(place, it)| !self.is_legal(nearest, place, it));
        let (place, answer) =
            wrong.next().map(|(place, it)| (place, it.clone())).unwrap_or_default();
        Ok(FormFit::NoneFits((nearest.clone(), answer), self.games[place].into()))
    }

    fn weigh_against(&mut self, form: &Form, others: &[&Form]) -> Result<FormFit> {
        for (place, &rival) in others.iter().enumerate() {
            if !self.is_rival(form, rival) || !self.fits(rival)? {
                continue;
            }
            // `row[:]` copies a list but not a NumPy array, and `board.copy()` copies an array but
            // not the rows of a nested list. So a function that modifies the caller's board in only
            // one of two containers was written for the other container.
            if form.container != rival.container {
                match [form, rival].map(|it| self.changes_board(it)) {
                    [true, false] => return self.weigh_against(rival, &others[place + 1..]),
                    [false, true] => continue,
                    _ => {}
                }
            }
            if let Some(difference) = self.difference(form, rival)? {
                return Ok(difference);
            }
        }
        Ok(FormFit::Fits(form.clone()))
    }

    /// Returns whether `other` must be compared with `form`, which fits, before `form` is accepted.
    ///
    /// The forms must have the same container, or one that can stand in for the other: a NumPy
    /// array for lists, or a flat list for a string.
    ///
    /// If the function finds its own moves and fits with numbers as cells, only the first set of
    /// characters is compared, because a function that works with any set also works with the
    /// first. If the function's moves are always legal, every form fits, so the rivals are the
    /// forms that differ only in their cell values or only in their square notation.
    fn is_rival(&self, form: &Form, other: &Form) -> bool {
        let may_want_numpy = self.signature.uses_numpy || self.changes_board(form);
        let [cells, other_cells] = [form, other].map(|it| it.cells.as_deref().unwrap_or_default());
        let takes_cells = ["board", "player", "opponent"].iter().any(|it| self.signature.takes(it));
        let is_near = match self.is_always_legal(form) {
            true => cells == other_cells || (takes_cells && form.spelling == other.spelling),
            false => {
                has_numbers(other_cells) || !has_numbers(cells) || other_cells == CHARACTERS[0]
            }
        };
        let can_stand_in = match (form.container, other.container) {
            (_, Some(NUMPY)) => may_want_numpy,
            containers => containers == (Some(TEXT), Some(FLAT)),
        };
        is_near && (form.container == other.container || can_stand_in)
    }

    /// Returns whether the function's moves can be legal even if it misreads the board. That is so
    /// when the function is given the legal moves or the game's history, or returns a score for
    /// each square.
    fn is_always_legal(&self, form: &Form) -> bool {
        let sources = ["legal_moves", "action_mask", "actions", "history"];
        form.spelling == Some(SCORES) || sources.iter().any(|it| self.signature.takes(it))
    }

    /// Returns whether the function reads the board's cells, and yet never plays differently when
    /// the black and white discs are swapped.
    fn ignores_discs(&mut self, form: &Form) -> Result<bool> {
        if !self.signature.takes("board") || !self.is_always_legal(form) {
            return Ok(false);
        }
        let mut reads_cells = false;
        for (asked, place) in self.places_to_compare().enumerate() {
            let real = self.answer(form, place)?.square(form);
            let mut show = |shown| (self.ask)(form, &self.games[place], shown, self.move_time);
            if show(Shown::Exchanged)?.square(form) != real {
                return Ok(false);
            }
            if !reads_cells {
                let answer = show(Shown::Unreadable)?;
                reads_cells = answer.read_cells || answer.has_crashed;
            }
            if asked >= FEW_POSITIONS && !reads_cells {
                break;
            }
        }
        Ok(reads_cells)
    }

    fn places_to_compare(&self) -> impl Iterator<Item = usize> + use<> {
        (0..ANSWERS_NEEDED).chain(DIAGNOSTIC_POSITIONS..self.games.len())
    }

    fn fits(&mut self, form: &Form) -> Result<bool> {
        let values = cell_values(form);
        let mut wrong = 0;
        for place in 0..DIAGNOSTIC_POSITIONS {
            if self.endless.contains(&values) {
                break;
            }
            let answer = self.answer(form, place)?;
            let asked = place + 1;
            wrong += usize::from(!self.is_legal(form, place, &answer));
            if answer.is_late && wrong == asked {
                self.endless.push(values.clone());
            } else if asked >= ANSWERS_NEEDED && wrong * ANSWERS_NEEDED <= asked {
                return Ok(true);
            } else if (wrong == asked && asked > 1) || wrong * ANSWERS_NEEDED > DIAGNOSTIC_POSITIONS
            {
                break;
            }
        }
        Ok(false)
    }

    fn difference(&mut self, form: &Form, rival: &Form) -> Result<Option<FormFit>> {
        let deadline = self.time_spent + TIME_FOR_COMPARING;
        let [values, rival_values] = [form, rival].map(|it| BTreeSet::from_iter(cell_values(it)));
        let has_same_values = values == rival_values && form.spelling == rival.spelling;
        // If the two forms only swap the colours' values, a few positions are enough to show that
        // they play alike, unless the code treats one colour specially.
        let is_exchange = has_same_values && form.cells != rival.cells;
        let few_suffice =
            is_exchange && self.signature.takes("player") && !self.signature.tests_colour;
        for (asked, place) in self.places_to_compare().enumerate() {
            if asked >= ANSWERS_NEEDED && (few_suffice || self.time_spent > deadline) {
                break;
            }
            let [ours, theirs] = [self.answer(form, place)?, self.answer(rival, place)?];
            if ours.is_late || theirs.is_late || ours.square(form) == theirs.square(rival) {
                continue;
            }
            // The forms have the same cell values, in another order or container. If the function
            // plays at random, different answers do not show that the forms differ.
            if has_same_values
                && (self.answers_vary(form, place)? || self.answers_vary(rival, place)?)
            {
                break;
            }
            let answers = [(form.clone(), ours), (rival.clone(), theirs)];
            return Ok(Some(FormFit::Differ(answers, self.games[place].into())));
        }
        Ok(None)
    }

    /// Returns whether the function gives different answers when it is asked repeatedly about the
    /// same position under the same form.
    fn answers_vary(&mut self, form: &Form, place: usize) -> Result<bool> {
        let first = self.answer(form, place)?.square(form);
        for _ in 0..REPEATS {
            if (self.ask)(form, &self.games[place], Shown::Real, self.move_time)?.square(form)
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
    fn question(&self, form: &Form, place: usize) -> (Form, usize) {
        let spelling = form.spelling.filter(|_| self.signature.takes("legal_moves"));
        (Form { spelling, ..form.clone() }, place)
    }

    fn answer(&mut self, form: &Form, place: usize) -> Result<FunctionAnswer> {
        let question = self.question(form, place);
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        let limit = match self.slowest_legal.filter(|_| place == 0) {
            Some(slowest) => LEAST_PATIENCE + 10 * slowest,
            None => self.move_time + self.spare_time * u32::from(place < DIAGNOSTIC_POSITIONS),
        };
        let answer = (self.ask)(form, &self.games[place], Shown::Real, limit)?;
        self.time_spent += answer.time;
        self.spare_time =
            self.spare_time.saturating_sub(answer.time.saturating_sub(self.move_time));
        if place + 1 >= ANSWERS_NEEDED
            && place < DIAGNOSTIC_POSITIONS
            && self.is_legal(form, place, &answer)
        {
            let times = self.answers_to(form).map(|(_, it)| it.time).chain([answer.time]);
            self.slowest_legal = times.max().max(self.slowest_legal);
        }
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    fn answers_to<'b>(
        &'b self,
        form: &'b Form,
    ) -> impl Iterator<Item = (usize, &'b FunctionAnswer)> {
        (0..DIAGNOSTIC_POSITIONS)
            .map_while(|place| Some((place, self.answers.get(&self.question(form, place))?)))
    }

    fn is_legal(&self, form: &Form, place: usize, answer: &FunctionAnswer) -> bool {
        answer
            .square(form)
            .is_some_and(|it| self.games[place].position().legal_moves().contains(it))
    }

    fn changes_board(&self, form: &Form) -> bool {
        self.answers_to(form).any(|(_, answer)| answer.changed_board)
    }
}

/// Returns the form's cell values for an empty square, Black and White. The value for a border is
/// left out.
fn cell_values(form: &Form) -> Vec<String> {
    form.cells.iter().flat_map(|cells| cells.split(',')).take(3).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::form::LISTS;
    use crate::intake::form::candidates::candidates;
    use crate::intake::form::positions::trial_games;
    use crate::othello::{Size, Square};

    /// Runs a search against `play`, which stands in for the Python function, and returns the
    /// result and the number of calls. The square that `play` returns is treated as if it were
    /// written as (row, column).
    fn search(mut play: impl FnMut(&Form, &Game) -> Option<Square>) -> (FormFit, usize) {
        let signature =
            Signature { roles: vec!["board".into(), "player".into()], ..Signature::default() };
        let mut calls = 0;
        let mut ask = |form: &Form, game: &Game, _, _| {
            calls += 1;
            let squares = play(form, game)
                .into_iter()
                .flat_map(|it| [("row,column", it), ("column,row", it.transposed())]);
            let squares =
                squares.map(|(spelling, it)| (spelling.to_owned(), it.to_string())).collect();
            Ok(FunctionAnswer { squares, ..FunctionAnswer::default() })
        };
        let games = trial_games(Size::Six);
        let finding = Search::new(&signature, &games, &mut ask, Duration::ZERO, Duration::ZERO)
            .find(&candidates(&signature, &Form::default()), &Form::default());
        (finding.unwrap(), calls)
    }

    fn first_move(game: &Game) -> Option<Square> {
        game.position().legal_moves().next()
    }

    #[test]
    fn the_usual_form_takes_few_calls() {
        let (finding, calls) = search(|form, game| {
            first_move(game).filter(|_| form.cells.as_deref() == Some("0,1,2"))
        });
        assert!(
            matches!(finding, FormFit::Fits(form) if form == Form::new(LISTS, "0,1,2", "row,column"))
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
                        form.container == Some(LISTS) && form.cells.as_deref() == Some("0,1,-1")
                    })
                    .filter(|_| {
                        calls += 1;
                        calls % every != 0
                    })
            });
            assert_eq!(matches!(finding, FormFit::Fits(_)), fits);
        }
    }

    #[test]
    fn two_forms_that_differ_only_in_the_opening_are_a_doubt() {
        let (finding, _) = search(|form, game| match form.cells.as_deref() {
            Some("0,1,-1") if game.moves().len() < 10 => game.position().legal_moves().last(),
            _ => first_move(game),
        });
        assert!(matches!(finding, FormFit::Differ(_, game) if game.moves().len() < 10));
    }
}
