//! The plain sentence that a run ends in.

use crate::base::text::{counted, shell_path};
use crate::game::BotId;
use crate::results::standings::{Meeting, Sequential, Tables, Verdict};
use crate::results::store::Manifest;
use crate::stats::sprt::Hypothesis;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;

pub const AGAINST_REPEATS: &str = "Use more openings (a higher --opening-plies, a larger --size, or --openings FILE), \
                                   or let a bot break ties with the request's seed.";

pub fn sentence(overview: &Overview) -> String {
    let manifest = &overview.run.manifest;
    let tables = &overview.tables;
    if let Some((bot, limit)) = tables.tally.over_forfeit_limit.zip(manifest.settings.max_forfeits)
    {
        return format!(
            "Stopped: {} has forfeited {}, and --max-forfeits is {limit}. Mend it, or play on with a higher limit: referee resume {} --max-forfeits N",
            manifest.bots[bot].name,
            counted(tables.tally.bots[bot].forfeit_count(), "game"),
            shell_path(&overview.run.folder)
        );
    }
    if manifest.settings.sprt().is_some() && manifest.settings.shard().is_some() {
        return "One shard decides no test. `referee merge` joins the shards, and gives the verdict.".to_owned();
    }
    match &overview.findings {
        Findings::None => {}
        Findings::Contest(sheet) => return super::contest::sentence(overview, sheet),
    }
    let name = |bot: BotId| manifest.bots[bot].name.as_str();
    if let Some(sequential) = &tables.tally.sequential {
        let verdict =
            sequential_sentence(sequential, [0, 1].map(BotId).map(name), overview.is_complete);
        let forfeits =
            tables.meeting(BotId(0), BotId(1)).map(|meeting| forfeits(manifest, &meeting));
        return verdict + &forfeits.unwrap_or_default();
    }
    let compare = |bot, opponent| {
        tables.meeting(bot, opponent).and_then(|meeting| comparison(manifest, &meeting))
    };
    let too_early = || "Too few games have been played to compare the bots.".to_owned();
    let [first, second] = [0, 1].map(|place| tables.standings[place].bot);
    if manifest.bots.len() == 2 {
        compare(first, second).unwrap_or_else(too_early)
    } else if manifest.settings.is_gauntlet() {
        gauntlet_sentence(manifest, tables).unwrap_or_else(too_early)
    } else {
        let lead = match tables.standings[1].rank {
            1 => format!("{} and {} share the lead", name(first), name(second)),
            _ => format!("{} leads the standings, ahead of {}", name(first), name(second)),
        };
        match compare(first, second) {
            Some(comparison) => format!("{lead}. Head to head: {comparison}"),
            None if tables.standings[1].figures.elo.is_some() => {
                format!("{lead}. The two have not met.")
            }
            None => too_early(),
        }
    }
}

fn gauntlet_sentence(manifest: &Manifest, tables: &Tables) -> Option<String> {
    let estimates = || tables.pairings().filter_map(|meeting| meeting.figures.estimate);
    let stronger = estimates().filter(|estimate| estimate.low > 0.5).count();
    let weaker = estimates().filter(|estimate| estimate.high < 0.5).count();
    let gap = |meeting: &Meeting| meeting.figures.score.map_or(1.0, |score| (score - 0.5).abs());
    let closest =
        comparison(manifest, &tables.pairings().min_by(|a, b| gap(a).total_cmp(&gap(b)))?)?;
    let (name, opponents) = (&manifest.bots[0].name, manifest.bots.len() - 1);
    Some(format!(
        "{name} is stronger than {stronger} of its {opponents} opponents and weaker than {weaker}. The closest match: {closest}"
    ))
}

fn comparison(manifest: &Manifest, meeting: &Meeting) -> Option<String> {
    let (figures, estimate, score) =
        (meeting.figures, meeting.figures.estimate?, meeting.figures.score?);
    let [bot, opponent] = [meeting.bot, meeting.opponent].map(|bot| &manifest.bots[bot].name);
    let (ahead, behind, least, most) = if score >= 0.5 {
        (bot, opponent, figures.elo_low, figures.elo_high)
    } else {
        (opponent, bot, figures.elo_high, figures.elo_low)
    };
    if figures.forfeits.max(figures.forfeit_wins) == figures.games {
        return Some(format!(
            "{behind} forfeited all {} of its games against {ahead}, so they say nothing of how well it plays. Mend it with the help of `referee check`.",
            figures.games
        ));
    }
    let forfeits = forfeits(manifest, meeting);
    if estimate.is_decisive() {
        let size = match [figures.elo, least, most].map(|elo| elo.map(f64::abs)) {
            [Some(elo), Some(least), Some(most)] => {
                format!("by about {elo:.0} Elo (95% interval: {least:.0} to {most:.0})")
            }
            [_, least, _] => format!("by at least {:.0} Elo, having won every game", least?),
        };
        return Some(format!("{ahead} is stronger than {behind} {size}.{forfeits}"));
    }
    let outlook = match estimate.pairs_to_settle {
        _ if meeting.is_mostly_repeats() => {
            "most games were repeats, so more rounds will not help".to_owned()
        }
        None => "they are exactly level so far".to_owned(),
        Some(pairs) => {
            let more = counted(two_figures(pairs - meeting.distinct_pairs as f64), "more round");
            format!(
                "{ahead} scored {:.1}%, and about {more} would settle a gap of that size",
                100.0 * score.max(1.0 - score)
            )
        }
    };
    Some(format!("{bot} against {opponent} is too close to call: {outlook}.{forfeits}"))
}

fn forfeits(manifest: &Manifest, meeting: &Meeting) -> String {
    let (figures, name) = (meeting.figures, |bot: BotId| &manifest.bots[bot].name);
    let sides = [(meeting.bot, figures.forfeits), (meeting.opponent, figures.forfeit_wins)];
    let lost = sides.into_iter().filter(|&(_, count)| count > 0);
    lost.map(|(bot, count)| {
        format!(" {} forfeited {count} of their {} games.", name(bot), figures.games)
    })
    .collect()
}

/// Rounded up, since the estimate is rough.
fn two_figures(value: f64) -> u64 {
    let whole = (value.ceil() as u64).max(1);
    whole.next_multiple_of(10u64.pow(whole.ilog10().saturating_sub(1)))
}

fn sequential_sentence(
    sequential: &Sequential,
    [new, old]: [&str; 2],
    is_complete: bool,
) -> String {
    let (sprt, rounds) = (sequential.sprt, counted(sequential.rounds, "round"));
    let gap = |likelier: f64, other: f64| {
        format!(
            "the lead of {new} over {old} is more likely {likelier} than {other} {} Elo",
            sprt.model.name()
        )
    };
    match sequential.verdict {
        Some(Verdict::Accepted(Hypothesis::H1)) => {
            format!("H1 accepted after {rounds}: {}. The change passes.", gap(sprt.elo1, sprt.elo0))
        }
        Some(Verdict::Accepted(Hypothesis::H0)) => {
            format!("H0 accepted after {rounds}: {}. The change fails.", gap(sprt.elo0, sprt.elo1))
        }
        Some(Verdict::MostlyRepeats) => format!(
            "Undecided after {rounds}: most pairs of games repeat earlier ones. {AGAINST_REPEATS}"
        ),
        None if is_complete => {
            format!("Undecided after {rounds}, the cap. Resume the run with a higher --rounds.")
        }
        None => format!("Undecided so far, after {rounds}."),
    }
}
