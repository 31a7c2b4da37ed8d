//! Who forfeited, and why.

use crate::base::text::{counted, shell_path, shortened};
use crate::game::BotId;
use crate::game::evidence::{LONGEST_DETAIL, sandbox_advice};
use crate::report::cards::Card;
use crate::report::overview::Overview;
use crate::report::replay::ending_label;
use crate::report::table::{Cell, Table};
use crate::results::standings::{Forfeits, Rankings};
use crate::store::Run;
use crate::store::settings::MOST_BOTS;

pub fn card(overview: &Overview) -> Option<Card> {
    let tally = overview.rankings.tally;
    let kept: Vec<u64> = tally.samples.games().map(|record| record.fixture.number).collect();
    let mut rows = Vec::new();
    for (bot, own) in BotId::all(tally.bots.len()).zip(&tally.bots) {
        for (&ending, forfeits) in &own.forfeits {
            let game = forfeits.first_game;
            let is_kept = kept.binary_search(&game).is_ok();
            rows.push(vec![
                Cell::name(overview.name(bot)),
                Cell::tag(format!("{} × {}", forfeits.count, ending_label(ending))),
                if is_kept { Cell::game(game) } else { format!("Game {game}").into() },
                Cell::Prose(shortened(&forfeits.first_cause, LONGEST_DETAIL)),
            ]);
        }
    }
    rows.truncate(MOST_BOTS);
    let card = Card::new("forfeits", "Forfeits")
        .note("The first of each kind. Open its game for the evidence, with the end of stderr.");
    let titles = ["<Bot", "<Forfeits", "<First", "<Cause"];
    (!rows.is_empty()).then(|| card.with(Table::new(&titles, rows).folding_after(2)))
}

pub fn in_words(run: &Run, rankings: &Rankings) -> String {
    let mut lines = Vec::new();
    for (bot, own) in run.manifest.bots.iter().zip(&rankings.tally.bots) {
        if own.forfeits.is_empty() {
            continue;
        }
        let counts: Vec<String> = own
            .forfeits
            .iter()
            .map(|(ending, forfeits)| format!("{} {ending}", forfeits.count))
            .collect();
        lines.push(format!("  {}: {}", bot.name, counts.join(", ")));
        for (ending, Forfeits { first_game, first_cause, .. }) in &own.forfeits {
            lines.push(format!("    first {ending} in game {first_game}: {first_cause}"));
            let evidence = run.evidence_path(*first_game);
            lines.extend(evidence.exists().then(|| format!("    see {}", evidence.display())));
        }
        if own.starved > 0 {
            lines.push(format!(
                "    the machine starved it in {}: it was ready to run and got little CPU, so it may not be slow. Lower -j, or stop other programs. If it times out even then, it needs more time, or loops.",
                counted(own.starved, "timeout")
            ));
        }
    }
    let forfeiting = run
        .manifest
        .bots
        .iter()
        .zip(&rankings.tally.bots)
        .filter(|(_, own)| !own.forfeits.is_empty());
    let advice = sandbox_advice(forfeiting.map(|(bot, _)| bot), &run.manifest.settings.conditions);
    if lines.is_empty() { String::new() } else { format!("Forfeits\n{}{advice}", lines.join("\n")) }
}

/// What a run ends in once `--max-forfeits` has stopped it.
pub fn stop_sentence(Overview { run, rankings, .. }: &Overview) -> Option<String> {
    let (bot, limit) = rankings.tally.over_forfeit_limit.zip(run.manifest.settings.max_forfeits)?;
    Some(format!(
        "Stopped: {} has forfeited {}, and --max-forfeits is {limit}. Mend it, or play on with a higher limit: referee resume {} --max-forfeits N",
        run.manifest.bots[bot].name,
        counted(rankings.tally.bots[bot].forfeit_count(), "game"),
        shell_path(&run.folder)
    ))
}
