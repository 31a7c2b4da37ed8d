//! One game, as `scripts/replay.js` steps through it.

use serde::Serialize;

use crate::base::text::{counted, shortened};
use crate::game::evidence::{Evidence, LONGEST_DETAIL};
use crate::game::record::{Ending, MoveNote, Outcome, Record};
use crate::othello::{ByColor, Color, Game, Size, Square, Step};
use crate::results::analysis::{Mistake, Prospect, deciding_move, worst_move};

const LONGEST_ACCOUNT: usize = 4000;
const LONGEST_STDERR: usize = 3000;

/// Moves as `board.js` plays them, which needs no rules: for each, `b` or `w`, the square, then
/// the discs that it flips. A square is the character `0` plus 8 times its row plus its column.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Moves(Vec<String>);

impl Moves {
    pub fn of(game: &Game) -> Moves {
        let mut moves = Moves::default();
        game.steps().for_each(|step| moves.push(&step));
        moves
    }

    pub fn push(&mut self, step: &Step) {
        let code = |square: Square| char::from(b'0' + square.index() as u8);
        let mover = step.mover().lower_case().chars().take(1);
        let squares = [step.square].into_iter().chain(step.flipped());
        self.0.push(mover.chain(squares.map(code)).collect());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

#[derive(Serialize)]
pub struct Replay {
    number: u64,
    round: u64,
    size: Size,
    black: String,
    white: String,
    result: &'static str,
    /// In a word or two, unless the game was played out.
    ending: Option<&'static str>,
    is_forfeit: bool,
    why_over: Option<String>,
    /// The same without the cause, which may quote a bot at length.
    how_over: Option<String>,
    discs: [u8; 2],
    opening: usize,
    moves: Moves,
    /// Each side's time for the whole game.
    total_ms: [f32; 2],
    /// `None` if the game was not analysed.
    #[serde(skip_serializing_if = "Option::is_none")]
    mistakes: Option<Vec<Mistake>>,
    /// For each side that did not win, the number of the last move by which it gave up a lead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deciding_moves: Vec<usize>,
    /// The number of the loser's worst move, at which the replay opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_move: Option<usize>,
    /// Who is winning after each move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Vec<Prospect>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<ShownEvidence>,
    #[serde(flatten)]
    pub figures: Option<MoveFigures>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    #[serde(skip)]
    game: Game,
    #[serde(skip)]
    winner: Option<Color>,
}

impl Replay {
    pub fn new(record: &Record, names: ByColor<&str>) -> Replay {
        let position = record.game.position();
        Replay {
            number: record.fixture.number,
            round: record.fixture.round,
            size: position.size(),
            black: names.black.to_owned(),
            white: names.white.to_owned(),
            result: record.outcome.name(),
            ending: (record.ending != Ending::Finished).then(|| ending_label(record.ending)),
            is_forfeit: record.ending.is_forfeit(),
            why_over: why_over(record),
            how_over: why_over(&Record { detail: String::new(), ..record.clone() }),
            discs: Color::BOTH.map(|color| position.count(color)),
            opening: record.opening_plies,
            moves: Moves::of(&record.game),
            total_ms: Color::BOTH.map(|color| record.effort[color].total_micros as f32 / 1e3),
            mistakes: None,
            deciding_moves: Vec::new(),
            worst_move: None,
            outlook: None,
            evidence: None,
            figures: None,
            remarks: Vec::new(),
            game: record.game,
            winner: record.outcome.winner(),
        }
    }

    /// Leaves out any that are not this game's moves, as after an edit of `games.csv`.
    pub fn with_mistakes(self, mistakes: &[Mistake]) -> Replay {
        let fits = |mistake: &&Mistake| {
            self.game.moves().get(mistake.ply.wrapping_sub(1)) == Some(&mistake.played)
        };
        let mistakes = Vec::from_iter(mistakes.iter().filter(fits).copied());
        let movers = Vec::from_iter(self.game.steps().map(|step| step.mover()));
        let made_by = |side: Color| {
            Vec::from_iter(mistakes.iter().filter(|it| movers[it.ply - 1] == side).copied())
        };
        let losers = Color::BOTH.into_iter().filter(|&side| Some(side) != self.winner);
        let deciding = losers.filter_map(|side| Some(deciding_move(&made_by(side))?.ply));
        let worst = self.winner.and_then(|winner| Some(worst_move(&made_by(!winner))?.ply));
        Replay {
            deciding_moves: deciding.collect(),
            worst_move: worst,
            mistakes: Some(mistakes),
            ..self
        }
    }

    pub fn with_evidence(self, evidence: &Evidence) -> Replay {
        Replay { evidence: Some(ShownEvidence::new(evidence)), ..self }
    }
}

/// Each move's time in ms and its bot's eval, by its place in the transcript.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MoveFigures {
    pub times: Vec<Option<f32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evals: Vec<Option<f32>>,
}

impl MoveFigures {
    pub fn of(notes: &[MoveNote]) -> MoveFigures {
        let mut figures = MoveFigures::default();
        // The last comes first, so that the lists grow only once.
        for note in notes.iter().rev() {
            figures.add(note.ply, note.time.as_micros() as f64 / 1e3, note.figures.eval);
        }
        figures
    }

    /// `ply` counts from 1. One that no game has is passed over.
    pub fn add(&mut self, ply: usize, ms: f64, eval: Option<f64>) {
        for (values, value) in [(&mut self.times, Some(ms)), (&mut self.evals, eval)] {
            if let (Some(value), 1..=60) = (value, ply) {
                values.resize(values.len().max(ply), None);
                values[ply - 1] = Some(value as f32);
            }
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ShownEvidence {
    stderr: Option<String>,
    account: String,
    command: Option<String>,
}

impl ShownEvidence {
    pub fn new(evidence: &Evidence) -> ShownEvidence {
        let end_of = |text: &str, length: usize| -> String {
            text.chars().skip(text.chars().count().saturating_sub(length)).collect()
        };
        let mut account = format!("{}{}", evidence.heading, evidence.observations);
        if account.chars().count() > LONGEST_ACCOUNT {
            // The cause is at its start, and the last words of the bot at its end.
            account = format!(
                "{}\n\n{}",
                shortened(&account, LONGEST_ACCOUNT / 2),
                end_of(&account, LONGEST_ACCOUNT / 2)
            );
        }
        let stderr = evidence.stderr.as_ref().map(|text| end_of(text, LONGEST_STDERR));
        ShownEvidence { stderr, account, command: evidence.command.clone() }
    }
}

pub fn ending_label(ending: Ending) -> &'static str {
    match ending {
        Ending::IllegalMove => "illegal move",
        Ending::BadReply => "bad reply",
        Ending::NoStart => "no start",
        other => other.name(),
    }
}

/// Why a game ended before the board was full, in plain words.
pub fn why_over(record: &Record) -> Option<String> {
    let deed = match record.ending {
        Ending::Finished => {
            let empties = record.game.position().empties();
            let left = counted(empties, "empty square");
            return (empties > 0)
                .then(|| format!("Neither side has a legal move, so the game ends with {left}."));
        }
        Ending::Resigned => "resigned",
        Ending::IllegalMove => "made an illegal move",
        Ending::BadReply => "gave an answer that could not be read",
        Ending::Timeout => "ran out of time",
        Ending::Crash => "crashed",
        Ending::Memory => "used too much memory",
        Ending::NoStart => "could not start",
    };
    let Outcome::Win(winner) = record.outcome else { return None };
    let loser = !winner;
    // A sheet may have been given a longer cause than the referee writes.
    Some(match shortened(&record.detail, LONGEST_DETAIL) {
        cause if cause.is_empty() => format!("{loser} {deed}."),
        cause => format!("{loser} {deed}: {cause}"),
    })
}
