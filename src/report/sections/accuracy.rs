//! Shows the results of `referee analyze`: how accurately each bot played.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::text::{count_with_noun, shell_quoted_path};
use crate::bots::Bot;
use crate::game::BotId;
use crate::game::record::GameRecord;
use crate::report::cards::{Card, CardContent};
use crate::report::document::DocumentBlock;
use crate::report::number_format::{format_decimal, format_percent};
use crate::report::overview::RunOverview;
use crate::report::table::{Cell, Table};
use crate::results::analysis::{Analysis, BotAccuracy, DiscLossTally, GameAnalysis, Mistake};
use crate::store::{Manifest, Run};

/// The note for the table of discs lost in each phase, when some of its numbers are estimates.
const ESTIMATED_LOSSES_NOTE: &str = "Numbers marked ~ are the engine's estimates, and the endgame numbers are exact. Each move is compared with the best move in its position, and the losses are added up, so the total can be larger than the game's final margin.";

/// A bot and its accuracy, which make one row of an accuracy table.
type BotAccuracyRow<'a> = (&'a Bot, &'a BotAccuracy);

/// Returns the table that compares each bot's endgame moves with perfect play. `perfect_title` is
/// the title of the column for the share of perfect moves.
fn endgame_accuracy_table<'a>(
    rows: impl Iterator<Item = BotAccuracyRow<'a>>,
    perfect_title: &str,
) -> Table {
    let lost =
        |own: &BotAccuracy| (own.moves > 0).then(|| own.discs_lost as f64 / own.moves as f64);
    Table::builder(rows)
        .left_aligned_column("bot", |(bot, _)| Cell::from_name(&bot.name))
        .right_aligned_column("moves", |(_, own)| own.moves)
        .right_aligned_column(perfect_title, |(_, own)| format_percent(own.perfect_move_share()))
        .right_aligned_column("discs lost per move", |(_, own)| format_decimal(lost(own), 2))
        .right_aligned_column("won games thrown away", |(_, own)| own.games_thrown)
        .build()
}

/// Returns the table of discs lost per game, with a column for each phase of the game in which any
/// move was analysed.
fn discs_lost_by_phase_table<'a>(
    rows: impl Iterator<Item = BotAccuracyRow<'a>>,
    analysis: &Analysis,
) -> Table {
    let has = |loss: fn(&BotAccuracy) -> DiscLossTally| {
        analysis.bots.iter().any(|bot| loss(bot).moves > 0)
    };
    let mark = if analysis.has_estimated_disc_losses() { "~" } else { "" };
    let a_game = |mark: &str, own: &BotAccuracy, loss: DiscLossTally| {
        own.discs_lost_per_game(loss).map_or("-".into(), |discs| format!("{mark}{discs:.1}"))
    };
    Table::builder(rows)
        .left_aligned_column("bot", |(bot, _)| Cell::from_name(&bot.name))
        .add_columns_if(has(|bot| bot.opening), |table| {
            table.right_aligned_column("opening", |(_, own)| a_game("~", own, own.opening))
        })
        .add_columns_if(has(|bot| bot.midgame), |table| {
            table.right_aligned_column("midgame", |(_, own)| a_game("~", own, own.midgame))
        })
        .add_columns_if(analysis.has_estimated_disc_losses(), |table| {
            table.right_aligned_column("endgame", |(_, own)| {
                a_game("", own, own.discs_lost_in_endgame())
            })
        })
        .right_aligned_column("whole game", |(_, own)| {
            a_game(mark, own, own.discs_lost_in_all_phases())
        })
        .left_aligned_column("worst habit", |(_, own)| match own.costliest_mistake_kind() {
            Some((habit, share)) => format!("{habit} ({mark}{:.0}% of its losses)", 100.0 * share),
            None => "none stands out".into(),
        })
        .build()
}

/// Returns a phrase that says which moves were compared with perfect play, and in how many games.
fn describe_analysed_moves(analysis: &Analysis) -> String {
    format!(
        "Endgame moves (with at most {} empty squares, and more than one legal move) in {}",
        analysis.empties,
        count_with_noun(analysis.games, "game")
    )
}

/// Returns the note that says which numbers in the table of phases are exact.
fn disc_loss_exactness_note(analysis: &Analysis) -> &'static str {
    if analysis.has_estimated_disc_losses() {
        ESTIMATED_LOSSES_NOTE
    } else {
        "Every figure is exact: each move is compared with perfect play, and the discs that the \
         moves gave away are added up."
    }
}

/// Returns each bot's accuracy for the output of `--json`. The discs lost are averages per game.
pub fn accuracy_as_json(manifest: &Manifest, analysis: &Analysis) -> Value {
    let of_bot = |(bot, own): BotAccuracyRow| {
        let figures = serde_json::json!({
            "games": own.games,
            "exact_moves": own.moves,
            "perfect_share": own.perfect_move_share(),
            "games_thrown": own.games_thrown,
            "lost_in_opening": own.discs_lost_per_game(own.opening),
            "lost_in_midgame": own.discs_lost_per_game(own.midgame),
            "lost_in_endgame": own.discs_lost_per_game(own.discs_lost_in_endgame()),
            "lost_in_all": own.discs_lost_per_game(own.discs_lost_in_all_phases()),
            "worst_habit": own.costliest_mistake_kind().map(|(habit, _)| habit.to_string()),
        });
        (bot.name.clone(), figures)
    };
    let bots = manifest.bots.iter().zip(&analysis.bots).filter(|(_, own)| own.games > 0);
    let bots = Value::from_iter(bots.map(of_bot));
    serde_json::json!({"games": analysis.games, "empties": analysis.empties, "whole": analysis.is_whole, "bots": bots})
}

/// Returns what `referee analyze` prints about the bots' accuracy.
pub fn accuracy_blocks_for_terminal(
    manifest: &Manifest,
    analysis: &Analysis,
) -> Vec<DocumentBlock<'static>> {
    let rows = || manifest.bots.iter().zip(&analysis.bots).filter(|(_, own)| own.games > 0);
    let mut blocks = vec![
        DocumentBlock::Paragraph(describe_analysed_moves(analysis) + ":"),
        DocumentBlock::Table(endgame_accuracy_table(rows(), "perfect")),
    ];
    if analysis.is_whole {
        blocks.push(DocumentBlock::Paragraph(format!(
            "Discs lost per game. {}",
            disc_loss_exactness_note(analysis)
        )));
        blocks.push(DocumentBlock::Table(discs_lost_by_phase_table(rows(), analysis)));
    }
    blocks
}

/// Returns the page's cards about the bots' accuracy.
pub fn build_accuracy_cards(
    overview: &RunOverview,
    analysis: &Analysis,
) -> impl Iterator<Item = Card> {
    let played = overview.rankings.tally.finished_games.len();
    let row = |bot: BotId| Some((&overview.run.manifest.bots[bot], analysis.bots.get(bot.0)?));
    let rows = || overview.standings_of_bots_that_played().filter_map(|own| row(own.bot));
    let filled = |card: Card, table: Table| {
        let staleness = (analysis.games != played).then(|| {
            CardContent::Warning(format!(
                "These figures cover only the {analysed_games} that the run had when it was \
                 analysed. The run now has {played}.{advice}",
                analysed_games = count_with_noun(analysis.games, "game"),
                advice = match overview.is_published {
                    true => "",
                    false => " To update the figures, run `referee analyze` again.",
                }
            ))
        });
        staleness
            .into_iter()
            .fold(card, Card::with_content)
            .with_content(table.with_capitalized_titles().wrap_rows_after_column(1))
    };
    let endgame = Card::new("accuracy", "Endgame accuracy")
        .with_note(describe_analysed_moves(analysis) + ", against perfect play.");
    let phases =
        Card::new("phases", "Discs lost per game").with_note(disc_loss_exactness_note(analysis));
    let phases =
        analysis.is_whole.then(|| filled(phases, discs_lost_by_phase_table(rows(), analysis)));
    [filled(endgame, endgame_accuracy_table(rows(), "perfect moves"))].into_iter().chain(phases)
}

/// Returns a paragraph that says how many of the games were lost by forfeit, which the analysis of
/// their moves does not explain. Returns `None` if there was no such game.
pub fn forfeits_note(records: &[GameRecord]) -> Option<DocumentBlock<'static>> {
    let forfeits = records.iter().filter(|record| record.ending.is_forfeit()).count();
    (forfeits > 0).then(|| {
        DocumentBlock::Paragraph(format!(
            "{forfeits} of the {} ended in a forfeit, such as a crash or a timeout, and not because \
             of a bad move. The run's report.html says why.",
            count_with_noun(records.len(), "game")
        ))
    })
}

/// Returns a table of each bot's costliest move in a game that it lost on the board, or nothing if
/// there is no such move.
pub fn worst_move_blocks(
    run: &Run,
    records: &[GameRecord],
    reviews: &[GameAnalysis],
) -> Vec<DocumentBlock<'static>> {
    let mut worst = BTreeMap::<BotId, (u64, Mistake)>::new();
    for (record, review) in records.iter().zip(reviews) {
        let winner = record.outcome.winner().filter(|_| !record.ending.is_forfeit());
        let loser = winner.map(|winner| !winner);
        for &(color, mistake) in review.mistakes.iter().filter(|(mover, _)| Some(*mover) == loser) {
            let found = (record.fixture.number, mistake);
            let kept = worst.entry(record.fixture.bots[color]).or_insert(found);
            if mistake.discs_lost() > kept.1.discs_lost() {
                *kept = found;
            }
        }
    }
    if worst.is_empty() {
        return Vec::new();
    }
    let folder = shell_quoted_path(&run.folder);
    let table = Table::builder(worst)
        .left_aligned_column("bot", |&(bot, _)| &run.manifest.bots[bot].name)
        .right_aligned_column("played", |(_, (_, it))| it.played)
        .right_aligned_column("best", |(_, (_, it))| it.best)
        .right_aligned_column("discs lost", |(_, (_, it))| {
            format!("{}{}", if it.exact { "" } else { "~" }, it.discs_lost())
        })
        .left_aligned_column("to see it", |(_, (game, it))| {
            format!("referee replay {folder} {game} --ply {}", it.ply)
        });
    vec![
        DocumentBlock::Paragraph("Each bot's worst move in a game that it lost:".into()),
        DocumentBlock::Table(table.build()),
    ]
}
