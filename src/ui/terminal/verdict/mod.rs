//! The plain sentence that a run ends in.

mod comparison;
mod sequential;

use crate::base::text::{counted, shell_path};
use crate::game::BotId;
use crate::results::standings::Meeting;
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
        Findings::Marks(marks) => return crate::ui::marks::summary::sentence(overview.run, marks),
        Findings::Contest(sheet) => return super::contest::sentence(overview, sheet),
        Findings::Tuning(progress) => return super::tuning::sentence(overview, progress),
        Findings::League(table) => return super::league::sentence(overview, table),
        Findings::Rate(ratings) => return super::rate::sentence(overview, ratings),
    }
    let sentence = match &tables.tally.sequential {
        Some(test) => sequential::sentence(overview, test),
        None if manifest.bots.len() == 2 => compare_the_best(overview),
        None if manifest.settings.is_gauntlet() => gauntlet(overview),
        None => lead(overview),
    };
    sentence.unwrap_or_else(|| "Too few games have been played to compare the bots.".to_owned())
}

fn compare_the_best(Overview { run, tables, .. }: &Overview) -> Option<String> {
    comparison::sentence(run, &tables.meeting(tables.standings[0].bot, tables.standings[1].bot)?)
}

fn lead(overview: &Overview) -> Option<String> {
    let standings = &overview.tables.standings;
    let [first, second] =
        [0, 1].map(|place| &overview.run.manifest.bots[standings[place].bot].name);
    let lead = match standings[1].rank {
        1 => format!("{first} and {second} share the lead"),
        _ => format!("{first} leads the standings, ahead of {second}"),
    };
    let head_to_head = match compare_the_best(overview) {
        Some(comparison) => format!("Head to head: {comparison}"),
        None => standings[1]
            .figures
            .elo
            .map(|_| "The two have not finished a pair of games.".to_owned())?,
    };
    let leaders = standings.iter().take(2).filter(|standing| standing.rank == 1);
    let upsets: String = leaders.map(|leader| upset(overview, leader.bot)).collect();
    Some(format!("{lead}. {head_to_head}{upsets}"))
}

/// A sentence, with a space before it, if the leader loses clearly to some bot.
pub fn upset(Overview { run, tables, .. }: &Overview, leader: BotId) -> String {
    let meetings = tables.standings.iter().filter_map(|other| tables.meeting(leader, other.bot));
    let losses = meetings.filter_map(|meeting| {
        let is_clear = meeting.figures.estimate?.high < 0.5;
        is_clear.then_some((meeting.figures.score?, meeting.opponent))
    });
    let losses: Vec<(f64, BotId)> = losses.collect();
    let Some(&(score, worst)) = losses.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return String::new();
    };
    let others = match losses.len() - 1 {
        0 => String::new(),
        more => format!(", and to {}", counted(more, "other bot")),
    };
    let [leader, worst] = [leader, worst].map(|bot| &run.manifest.bots[bot].name);
    format!(" But {leader} loses clearly to {worst}, scoring {:.1}%{others}.", 100.0 * score)
}

fn gauntlet(Overview { run, tables, .. }: &Overview) -> Option<String> {
    let estimates = || tables.pairings().filter_map(|meeting| meeting.figures.estimate);
    let stronger = estimates().filter(|estimate| estimate.low > 0.5).count();
    let weaker = estimates().filter(|estimate| estimate.high < 0.5).count();
    let gap = |meeting: &Meeting| meeting.figures.score.map_or(1.0, |score| (score - 0.5).abs());
    let closest = tables.pairings().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    let closest = comparison::sentence(run, &closest)?;
    let bots = &run.manifest.bots;
    Some(format!(
        "{} is stronger than {stronger} of its {} opponents and weaker than {weaker}. The closest match: {closest}",
        bots[0].name,
        bots.len() - 1
    ))
}
