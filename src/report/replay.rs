//! Defines the data of one game, which `scripts/replay.js` lets a reader step through.

use serde::Serialize;

use crate::base::text::{count_with_noun, truncate_with_ellipsis};
use crate::game::evidence::{ForfeitEvidence, MAX_FORFEIT_CAUSE_LENGTH};
use crate::game::record::{GameEnding, GameRecord, MoveStats, Outcome};
use crate::othello::{ByColor, Color, Game, PlayedMove, Size, Square};
use crate::results::analysis::{
    EvaluationChartPoint, Mistake, last_mistake_giving_up_a_win, worst_move,
};

/// The most characters of a forfeit's description that a page includes.
const MAX_FORFEIT_TEXT_CHARS: usize = 4000;
/// The most characters from the end of a bot's stderr that a page includes.
const MAX_STDERR_CHARS: usize = 3000;

/// A game's moves, encoded so that `board.js` can show them without knowing the rules. Each move is
/// a string: `b` or `w`, the square played, then the squares flipped. A square is one character,
/// whose code is that of `0` plus 8 times its row plus its column.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EncodedMoves(Vec<String>);

impl EncodedMoves {
    /// Encodes every move of `game`.
    pub fn from_game(game: &Game) -> EncodedMoves {
        let mut moves = EncodedMoves::default();
        game.steps().for_each(|step| moves.push(&step));
        moves
    }

    /// Encodes one more move, and adds it to the end.
    pub fn push(&mut self, step: &PlayedMove) {
        let code = |square: Square| char::from(b'0' + square.index() as u8);
        let mover = step.mover().lowercase_name().chars().take(1);
        let squares = [step.square].into_iter().chain(step.flipped_squares());
        self.0.push(mover.chain(squares.map(code)).collect());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Everything that a page needs to replay one game: its moves, result, analysis and any forfeit.
#[derive(Serialize)]
pub struct Replay {
    number: u64,
    round: u64,
    size: Size,
    black: String,
    white: String,
    result: &'static str,
    /// A short label for how the game ended early, such as "timeout". It is `None` if the game was
    /// played to the end.
    ending: Option<&'static str>,
    is_forfeit: bool,
    /// A sentence that says why the game ended before the board was full.
    why_over: Option<String>,
    /// A short sentence that says how the game ended early, such as "Black crashed.". Unlike
    /// `why_over`, it leaves out the detailed cause, which may be a long quote from a bot.
    how_over: Option<String>,
    discs: [u8; 2],
    /// How many of the first moves came from the opening, and were not chosen by the bots.
    opening: usize,
    moves: EncodedMoves,
    /// The total thinking time of Black and of White, in milliseconds.
    total_ms: [f32; 2],
    /// The mistakes that `referee analyze` found, or `None` if the game was not analysed.
    #[serde(skip_serializing_if = "Option::is_none")]
    mistakes: Option<Vec<Mistake>>,
    /// For each side that did not win, the number of its last move that turned a won position into
    /// a drawn or lost position.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deciding_moves: Vec<usize>,
    /// The number of the loser's worst move. The replay starts at that move.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_move: Option<usize>,
    /// Black's expected lead in discs after each move, according to the analysis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Vec<EvaluationChartPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<ForfeitEvidenceExcerpt>,
    #[serde(flatten)]
    pub figures: Option<MoveTimesAndEvals>,
    /// Notes for the reader, which are shown under the game's result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    #[serde(skip)]
    game: Game,
    #[serde(skip)]
    winner: Option<Color>,
}

impl Replay {
    pub fn new(record: &GameRecord, names: ByColor<&str>) -> Replay {
        let position = record.game.position();
        Replay {
            number: record.fixture.number,
            round: record.fixture.round,
            size: position.size(),
            black: names.black.to_owned(),
            white: names.white.to_owned(),
            result: record.outcome.name(),
            ending: (record.ending != GameEnding::Finished)
                .then(|| game_ending_label(record.ending)),
            is_forfeit: record.ending.is_forfeit(),
            why_over: describe_early_end(record),
            how_over: describe_early_end(&GameRecord { detail: String::new(), ..record.clone() }),
            discs: Color::BOTH.map(|color| position.count(color)),
            opening: record.opening_plies,
            moves: EncodedMoves::from_game(&record.game),
            total_ms: Color::BOTH.map(|color| record.move_times[color].total_micros as f32 / 1e3),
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

    /// Adds the mistakes that an analysis found. Any mistake that does not match this game's moves
    /// is dropped, which can happen if `games.csv` was edited.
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
        let deciding =
            losers.filter_map(|side| Some(last_mistake_giving_up_a_win(&made_by(side))?.ply));
        let worst = self.winner.and_then(|winner| Some(worst_move(&made_by(!winner))?.ply));
        Replay {
            deciding_moves: deciding.collect(),
            worst_move: worst,
            mistakes: Some(mistakes),
            ..self
        }
    }

    /// Adds the explanation of a forfeit (what happened, and the bot's stderr), shortened for the
    /// page.
    pub fn with_forfeit_evidence(self, evidence: &ForfeitEvidence) -> Replay {
        Replay { evidence: Some(ForfeitEvidenceExcerpt::new(evidence)), ..self }
    }
}

/// The thinking time in milliseconds and the bot's own evaluation for each move of a game, in the
/// order of the moves.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MoveTimesAndEvals {
    pub times: Vec<Option<f32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evals: Vec<Option<f32>>,
}

impl MoveTimesAndEvals {
    /// Collects the time and the evaluation from each move's `MoveStats`.
    pub fn from_move_stats(notes: &[MoveStats]) -> MoveTimesAndEvals {
        let mut figures = MoveTimesAndEvals::default();
        // The moves are added in reverse order, so that each list grows to its final length at once
        // instead of growing with every move.
        for note in notes.iter().rev() {
            figures.record_move(note.ply, note.time.as_micros() as f64 / 1e3, note.figures.eval);
        }
        figures
    }

    /// Records the time and the evaluation of move number `ply`, counted from 1. A number outside 1
    /// to 60 is ignored.
    pub fn record_move(&mut self, ply: usize, ms: f64, eval: Option<f64>) {
        for (values, value) in [(&mut self.times, Some(ms)), (&mut self.evals, eval)] {
            if let (Some(value), 1..=60) = (value, ply) {
                values.resize(values.len().max(ply), None);
                values[ply - 1] = Some(value as f32);
            }
        }
    }
}

/// The explanation of why a bot forfeited a game, shortened to fit on a page.
#[derive(Clone, Debug, Serialize)]
pub struct ForfeitEvidenceExcerpt {
    stderr: Option<String>,
    /// The description of what happened.
    account: String,
    /// The command that plays the game again.
    command: Option<String>,
}

impl ForfeitEvidenceExcerpt {
    pub fn new(evidence: &ForfeitEvidence) -> ForfeitEvidenceExcerpt {
        let end_of = |text: &str, length: usize| -> String {
            text.chars().skip(text.chars().count().saturating_sub(length)).collect()
        };
        let mut description = format!("{}{}", evidence.heading, evidence.observations);
        if description.chars().count() > MAX_FORFEIT_TEXT_CHARS {
            // Both ends of the text are kept, because the cause is at the start and the bot's last
            // output is at the end.
            description = format!(
                "{}\n\n{}",
                truncate_with_ellipsis(&description, MAX_FORFEIT_TEXT_CHARS / 2),
                end_of(&description, MAX_FORFEIT_TEXT_CHARS / 2)
            );
        }
        let stderr = evidence.stderr.as_ref().map(|text| end_of(text, MAX_STDERR_CHARS));
        ForfeitEvidenceExcerpt { stderr, account: description, command: evidence.command.clone() }
    }
}

/// Returns a word or two for how a game ended, such as "illegal move".
pub fn game_ending_label(ending: GameEnding) -> &'static str {
    match ending {
        GameEnding::IllegalMove => "illegal move",
        GameEnding::BadReply => "bad reply",
        GameEnding::NoStart => "no start",
        other => other.name(),
    }
}

/// Returns a sentence that says why a game ended before the board was full. Returns `None` if the
/// board is full, or if neither bot could start.
pub fn describe_early_end(record: &GameRecord) -> Option<String> {
    let loser_action = match record.ending {
        GameEnding::Finished => {
            let empties = record.game.position().empties();
            let left = count_with_noun(empties, "empty square");
            return (empties > 0)
                .then(|| format!("Neither side has a legal move, so the game ends with {left}."));
        }
        GameEnding::Resigned => "resigned",
        GameEnding::IllegalMove => "made an illegal move",
        GameEnding::BadReply => "gave an answer that could not be read",
        GameEnding::Timeout => "ran out of time",
        GameEnding::Crash => "crashed",
        GameEnding::Memory => "used too much memory",
        GameEnding::NoStart => "could not start",
    };
    let Outcome::Win(winner) = record.outcome else { return None };
    let loser = !winner;
    // The referee limits the length of a forfeit's cause when it writes `games.csv`. The limit is
    // applied again here, in case someone has edited a longer text into that file.
    Some(match truncate_with_ellipsis(&record.detail, MAX_FORFEIT_CAUSE_LENGTH) {
        cause if cause.is_empty() => format!("{loser} {loser_action}."),
        cause => format!("{loser} {loser_action}: {cause}"),
    })
}
