//! Explains why a bot forfeited: in one line for tables, and in full for `forfeits/GAME.txt`.

mod cause;
mod reply;
mod timeout;

use std::fmt;

use serde::{Deserialize, Serialize};

use super::play::CompletedGame;
use super::player::{Forfeit, ForfeitReason};
use super::record::GameRecord;
use crate::base::text::{escape_bytes_for_display, indent_lines, truncate_with_ellipsis};
use crate::bots::{Bot, GameConditions};
use crate::othello::{ByColor, Color, Game, Size};

pub use cause::likely_forfeit_cause;

pub const MAX_FORFEIT_CAUSE_LENGTH: usize = 300;
const MAX_LINE_LENGTH: usize = 1000;
const MAX_STDERR_LINES_SHOWN: usize = 20;

/// Advice for a failure that may be caused by state left over from an earlier game in the same
/// process.
pub const RESET_STATE_BETWEEN_GAMES_ADVICE: &str = "If the bot keeps anything between requests, such as its colour or \
                               a board, the bot must reset that state whenever the request's \
                               `game` changes.";

/// Returns the game's record, with the cause of any forfeit written into its `detail`.
pub fn game_record_with_forfeit_cause(played: &CompletedGame) -> GameRecord {
    let cause = |color| {
        played.forfeits[color].as_ref().map(|forfeit| {
            let cause =
                likely_forfeit_cause(forfeit, &played.record.game, played.record.opening_plies);
            match &*forfeit.parameter_values {
                "" => cause,
                values => format!(
                    "with {}: {cause}",
                    truncate_with_ellipsis(values, MAX_FORFEIT_CAUSE_LENGTH / 3)
                ),
            }
        })
    };
    let detail = match Color::BOTH.map(cause) {
        [Some(_), Some(_)] => "neither bot could start".to_owned(),
        [black, white] => black
            .or(white)
            .map(|cause| truncate_with_ellipsis(&cause, MAX_FORFEIT_CAUSE_LENGTH))
            .unwrap_or_default(),
    };
    GameRecord { detail, ..played.record.clone() }
}

/// Returns the game's record with the cause of any forfeit replaced by a fixed phrase, because the
/// cause may quote a bot's output.
pub fn redact_forfeit_cause(record: GameRecord) -> GameRecord {
    let hidden = "the cause is private because it could reveal who wrote the bot; the bot's \
                  author can run `referee check` on the bot to look for the cause";
    let detail = if record.detail.is_empty() { "" } else { hidden };
    GameRecord { detail: detail.to_owned(), ..record }
}

pub fn game_heading(number: u64, names: ByColor<&str>) -> String {
    format!("Game {number}: {} (Black, X) against {} (White, O)", names.black, names.white)
}

/// The full explanation of the forfeits in one game, split into the sections of
/// `forfeits/GAME.txt`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ForfeitEvidence {
    /// The lines that say which game it was and which bot forfeited. Only this field and `command`
    /// contain the name of a bot or a folder.
    pub heading: String,
    /// The likely cause, the board, the request and the reply, each in a section with a title.
    pub observations: String,
    /// The last lines of the bot's stderr, or `None` if no process was started.
    pub stderr: Option<String>,
    /// The command that the user can type to play the forfeited game again.
    pub command: Option<String>,
}

impl ForfeitEvidence {
    pub fn from_completed_game(played: &CompletedGame, names: ByColor<&str>) -> ForfeitEvidence {
        let GameRecord { fixture, game, opening_plies, ending, .. } = &played.record;
        let mut evidence = ForfeitEvidence {
            heading: game_heading(fixture.number, names) + "\n",
            ..ForfeitEvidence::default()
        };
        for color in Color::BOTH {
            let Some(forfeit) = &played.forfeits[color] else { continue };
            // The first bot that forfeited is named in the heading. If both forfeited, because
            // neither could start, the second is named further down, above its own evidence.
            let named = if evidence.observations.is_empty() {
                &mut evidence.heading
            } else {
                &mut evidence.observations
            };
            *named += &format!("{} forfeited: {ending}\n\n", names[color]);
            evidence.observations += &format_forfeit_details(forfeit, game, *opening_plies, color);
            let has_process = !matches!(forfeit.reason, ForfeitReason::NotRunnable(_));
            evidence.stderr =
                has_process.then(|| text_or_placeholder(&stderr_tail(forfeit)).to_owned());
        }
        evidence
    }
}

impl fmt::Display for ForfeitEvidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = self.command.iter().map(|command| format!("To reproduce:\n    {command}\n"));
        write!(f, "{}{}{}", self.heading, self.observations, String::from_iter(command))
    }
}

/// Describes why a bot did not start, with whatever the bot or its build printed.
pub fn describe_start_failure(forfeit: &Forfeit, game: &Game) -> String {
    let cause = likely_forfeit_cause(forfeit, game, 0);
    match &forfeit.reason {
        ForfeitReason::NotRunnable(reason) => format!(
            "{cause}\n{}",
            indent_lines(
                &printable_output_lines(reason.split_once('\n').unwrap_or_default().1.as_bytes())
                    .join("\n")
            )
        ),
        _ => format!("{cause}\n{}", indent_lines(&stderr_tail(forfeit))),
    }
    .trim_end()
    .to_owned()
}

fn format_board(game: &Game) -> String {
    format!(
        "{}\n\nmoves so far: {}",
        game.position().diagram(game.moves().last().copied()),
        game.transcript()
    )
}

fn format_forfeit_details(
    forfeit: &Forfeit,
    game: &Game,
    opening_plies: usize,
    color: Color,
) -> String {
    let mut text =
        format_section("Likely cause", &likely_forfeit_cause(forfeit, game, opening_plies));
    if !forfeit.parameter_values.is_empty() {
        text += &format_section("The bot's parameter values", &forfeit.parameter_values);
    }
    if !forfeit.is_start_failure {
        text +=
            &format_section(&format!("Board, {color} to move (* is legal)"), &format_board(game));
    }
    if let ForfeitReason::NotRunnable(reason) = &forfeit.reason {
        return text
            + &format_section(
                "Why the bot could not be run",
                &printable_output_lines(reason.as_bytes()).join("\n"),
            );
    }
    let first_lines = |bytes: &[u8], count: usize| {
        printable_output_lines(bytes).into_iter().take(count).collect::<Vec<_>>().join("\n")
    };
    text += &format_section("Request", &first_lines(&forfeit.request, 60));
    text += &format_section("Reply", &first_lines(&forfeit.reply, 1));
    if !forfeit.more_output.trim_ascii().is_empty() {
        text += &format_section("More output on stdout", &first_lines(&forfeit.more_output, 5));
    }
    let fate = forfeit
        .exit
        .map_or("was still running, and was killed by the referee".to_owned(), |exit| {
            exit.to_string()
        });
    text + &format_section("Process", &fate)
        + &format_section("End of its stderr", &stderr_tail(forfeit))
}

fn stderr_tail(forfeit: &Forfeit) -> String {
    let lines = printable_output_lines(&forfeit.stderr);
    lines[lines.len().saturating_sub(MAX_STDERR_LINES_SHOWN)..].join("\n")
}

fn printable_output_lines(bytes: &[u8]) -> Vec<String> {
    let bytes = bytes.trim_ascii_end();
    let lines = bytes.split(|&byte| byte == b'\n').filter(|_| !bytes.is_empty());
    lines
        .map(|line| {
            truncate_with_ellipsis(
                &line
                    .split(|&byte| byte == b'\t')
                    .map(escape_bytes_for_display)
                    .collect::<Vec<_>>()
                    .join("    "),
                MAX_LINE_LENGTH,
            )
        })
        .collect()
}

fn format_section(title: &str, body: &str) -> String {
    format!("{title}:\n{}\n\n", indent_lines(text_or_placeholder(body)))
}

fn text_or_placeholder(text: &str) -> &str {
    if text.is_empty() { "(nothing)" } else { text }
}

/// Returns a line of advice about the sandbox's limits, to print after one of `bots` has failed.
/// Returns an empty string if no bot in `bots` is sandboxed.
pub fn sandbox_advice<'a>(
    bots: impl IntoIterator<Item = &'a Bot>,
    conditions: &GameConditions,
) -> &'static str {
    match bots.into_iter().any(|bot| bot.is_sandboxed(conditions)) {
        true => {
            "\nIn the sandbox a bot has no network and no GPU, and can see only its own files. \
             If you trust the bot, add --no-sandbox."
        }
        false => "",
    }
}

/// Describes why a bot failed to start, for printing in the terminal. For an anonymous bot, the
/// description leaves out everything that the bot printed.
pub fn start_failure_text_for_terminal(bot: &Bot, forfeit: &Forfeit, size: Size) -> String {
    match bot.is_anonymous() {
        true => "the cause is private; to see the cause, run `referee check` on the same \
                 submission"
            .to_owned(),
        false => describe_start_failure(forfeit, &Game::new(size)),
    }
}
