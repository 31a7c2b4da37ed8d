//! Reports which bots forfeited games, and why.

use crate::base::text::{count_with_noun, truncate_with_ellipsis};
use crate::game::BotId;
use crate::game::evidence::{MAX_FORFEIT_CAUSE_LENGTH, sandbox_advice};
use crate::report::cards::Card;
use crate::report::overview::RunOverview;
use crate::report::replay::game_ending_label;
use crate::report::table::{Cell, Table};
use crate::report::wording::run_folder_as_shell_argument;
use crate::results::standings::{ForfeitTally, Rankings, RunTally};
use crate::store::Run;
use crate::store::settings::MAX_BOTS;

/// Returns the page's card that counts each bot's forfeits by type, or `None` if no bot forfeited.
pub fn build_forfeits_card(overview: &RunOverview) -> Option<Card> {
    let tally = overview.rankings.tally;
    let kept: Vec<u64> = tally.samples.games().map(|record| record.fixture.number).collect();
    let kinds = BotId::all(tally.bots.len()).flat_map(|bot| {
        tally.bots[bot].forfeits.iter().map(move |(&ending, forfeits)| (bot, ending, forfeits))
    });
    let rows = Vec::from_iter(kinds.take(MAX_BOTS));
    if rows.is_empty() {
        return None;
    }
    let table = Table::builder(rows)
        .left_aligned_column("Bot", |&(bot, ..)| overview.bot_name_table_cell(bot))
        .left_aligned_column("Forfeits", |&(_, ending, it)| {
            Cell::Tag(format!("{} × {}", it.count, game_ending_label(ending)))
        })
        .left_aligned_column("First", |(.., it)| match kept.binary_search(&it.first_game) {
            Ok(_) => Cell::game_link(it.first_game),
            Err(_) => format!("Game {}", it.first_game).into(),
        })
        .left_aligned_column("Cause", |(.., it)| {
            Cell::Prose(truncate_with_ellipsis(&it.first_cause, MAX_FORFEIT_CAUSE_LENGTH))
        });
    let note = match overview.run.manifest.settings.anonymize {
        true => "Each row shows a bot's first forfeit of one kind.",
        false => {
            "Each row shows a bot's first forfeit of one kind. Open the game to see what happened, and the bot's last error output (stderr)."
        }
    };
    let card = Card::new("forfeits", "Forfeits").with_note(note);
    Some(card.with_content(table.build().wrap_rows_after_column(2)))
}

/// Returns the terminal's list of each bot's forfeits and their causes, or an empty string if no
/// bot forfeited.
pub fn forfeits_paragraph(run: &Run, rankings: &Rankings) -> String {
    let mut lines = Vec::new();
    let bots = run.manifest.bots.iter().zip(&rankings.tally.bots);
    let forfeiting = bots.filter(|(_, own)| !own.forfeits.is_empty());
    for (bot, own) in forfeiting.clone() {
        let counts: Vec<String> = own
            .forfeits
            .iter()
            .map(|(ending, forfeits)| format!("{} {ending}", forfeits.count))
            .collect();
        lines.push(format!("  {}: {}", bot.name, counts.join(", ")));
        for (ending, ForfeitTally { first_game, first_cause, .. }) in &own.forfeits {
            lines.push(format!("    first {ending} in game {first_game}: {first_cause}"));
            let evidence = run.forfeit_evidence_text_path(*first_game);
            lines.extend(evidence.exists().then(|| format!("    see {}", evidence.display())));
        }
        if own.cpu_starved_timeouts > 0 {
            lines.push(format!(
                "    the computer was overloaded during {}: the bot was ready to run but got little CPU time, so it may not be slow. Lower -j, or stop other programs. If the bot still times out, it needs a longer time limit or is stuck in a loop.",
                count_with_noun(own.cpu_starved_timeouts, "timeout")
            ));
        }
    }
    let advice = sandbox_advice(forfeiting.map(|(bot, _)| bot), &run.manifest.settings.conditions);
    if lines.is_empty() { String::new() } else { format!("Forfeits\n{}{advice}", lines.join("\n")) }
}

/// Returns the conclusion of a run that `--max-forfeits` has stopped, with the command to continue
/// it. Returns `None` for any other run.
pub fn describe_stop_at_forfeit_limit(overview: &RunOverview) -> Option<String> {
    let reason = describe_exceeded_forfeit_limit(overview.run, overview.rankings.tally)?;
    Some(match overview.is_published {
        true => reason,
        false => format!(
            "{reason} Fix the bot, or continue with a higher limit: referee resume {} --max-forfeits N",
            run_folder_as_shell_argument(overview.run)
        ),
    })
}

/// Returns a sentence that names the bot whose forfeits stopped the run, or `None` if
/// `--max-forfeits` has not stopped the run.
pub fn describe_exceeded_forfeit_limit(run: &Run, tally: &RunTally) -> Option<String> {
    let (bot, limit) = tally.bot_over_forfeit_limit.zip(run.manifest.settings.max_forfeits)?;
    Some(format!(
        "Stopped: {} has forfeited {}, and --max-forfeits is {limit}.",
        run.manifest.bots[bot].name,
        count_with_noun(tally.bots[bot].forfeit_count(), "game")
    ))
}
