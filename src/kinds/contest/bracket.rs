//! Converts the matches of a Swiss or knockout tournament into the data that the page and its
//! projector view draw.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::knockout;
use super::matches::{Decider, Match, MatchGame, Scoresheet};
use super::settings::EventFormat;
use crate::game::BotId;
use crate::report::RunOverview;
use crate::report::matches::{Score, ShownMatch, TieBreak};
use crate::report::sections::head_to_head::games_link;

/// The most matches that a page includes. The page of a larger tournament omits the earliest
/// stages.
const MOST_MATCHES: usize = 5000;
/// How many of each match's latest running scores are always included. The live page needs them,
/// because it shows games that have just ended even if its report does not include those games.
const LATEST_SCORES: usize = 4;

/// Returns the matches and byes to draw, stage by stage. A knockout lists each stage from the top
/// of the bracket down, and has empty slots for the stages to come.
pub fn matches(overview: &RunOverview, sheet: &Scoresheet) -> Vec<ShownMatch> {
    let is_swiss = sheet.system != EventFormat::Knockout;
    let mut heights = vec![0; sheet.places.len()];
    if !is_swiss {
        let bracket = knockout::bracket(sheet.places.len());
        for place in &sheet.places {
            heights[place.bot] = bracket.iter().take_while(|&&seed| seed + 1 != place.seed).count();
        }
    }
    let last_unlisted = sheet.matches.iter().rev().nth(MOST_MATCHES);
    let stages = last_unlisted.map_or(1, |played| played.stage + 1)
        ..=sheet.matches.last().map_or(0, |played| played.stage);
    let held = overview.rankings.tally.samples.games().map(|record| record.fixture.number);
    let held = BTreeSet::from_iter(held);
    let totals = if is_swiss { swiss_totals(sheet) } else { HashMap::new() };
    let common = |stage: u32, bots: &[BotId]| ShownMatch {
        stage: stage_name(sheet, stage),
        stage_number: stage,
        names: bots.iter().map(|&bot| overview.name(bot)).collect(),
        totals: bots.iter().filter_map(|&bot| totals.get(&(stage, bot)).copied()).collect(),
        ..ShownMatch::default()
    };
    let played =
        sheet.matches.iter().filter(|played| stages.contains(&played.stage)).map(|played| {
            let shown = with_result(common(played.stage, &played.bots), overview, played, &held);
            ((played.stage, heights[played.bots[0]]), shown)
        });
    let byes = sheet.byes.iter().filter(|bye| stages.contains(&bye.stage)).map(|bye| {
        let shown =
            ShownMatch { is_over: true, note: "bye".into(), ..common(bye.stage, &[bye.bot]) };
        ((bye.stage, heights[bye.bot]), shown)
    });
    let mut all: Vec<_> = played.chain(byes).collect();
    all.sort_by_key(|(place, _)| *place);
    let to_come = (stages.end() + 1..=sheet.stages).filter(|_| !is_swiss);
    let to_come = to_come.flat_map(|stage| std::iter::repeat_n(stage, 1 << (sheet.stages - stage)));
    all.into_iter().map(|(_, shown)| shown).chain(to_come.map(|stage| common(stage, &[]))).collect()
}

/// Returns each bot's total points in a Swiss tournament at the end of each stage, keyed by stage
/// and bot.
fn swiss_totals(sheet: &Scoresheet) -> HashMap<(u32, BotId), f64> {
    let from_matches = sheet.matches.iter().flat_map(|played| {
        played.bots.map(|bot| ((played.stage, bot), played.swiss_points_of(bot)))
    });
    let from_byes = sheet.byes.iter().map(|bye| ((bye.stage, bye.bot), 1.0));
    let mut totals = vec![0.0; sheet.places.len()];
    let add = |((stage, bot), points): ((u32, BotId), f64)| {
        totals[bot] += points;
        ((stage, bot), totals[bot])
    };
    BTreeMap::from_iter(from_matches.chain(from_byes)).into_iter().map(add).collect()
}

/// Returns a match's running score before and after each game that the page includes (the game
/// numbers in `holds`), and after the match's latest games.
fn scores(played: &Match, holds: &BTreeSet<u64>) -> Vec<Score> {
    let is_wanted = |&(games, _): &(usize, &MatchGame)| {
        let mut this_and_next = played.games[games - 1..].iter().take(2);
        games + LATEST_SCORES > played.games.len()
            || this_and_next.any(|it| holds.contains(&it.number))
    };
    let score = |(games, game): (usize, &MatchGame)| Score {
        after: game.number,
        games,
        points: game.half_points.map(|halves| halves as f64 / 2.0),
        discs: game.discs,
    };
    (1..).zip(&played.games).filter(is_wanted).map(score).collect()
}

/// Fills in the points, the winner and any tie-break of the match `played`. `held` has the numbers
/// of the games that the page includes.
fn with_result(
    shown: ShownMatch,
    overview: &RunOverview,
    played: &Match,
    held: &BTreeSet<u64>,
) -> ShownMatch {
    let [first, second] = played.bots;
    let span = played.games.first().zip(played.games.last());
    let (note, tie_break) = match (played.decided_by, played.discs) {
        (Some(Decider::Discs), discs @ [own, other]) => {
            (format!("on discs, {own} to {other}"), Some(TieBreak::Discs(discs)))
        }
        (Some(Decider::Seeding), _) => ("on seeding".into(), Some(TieBreak::Seeding)),
        (Some(Decider::Games) | None, _) => (String::new(), None),
    };
    ShownMatch {
        points: span.map_or(Vec::new(), |_| played.points().into()),
        scores: scores(played, held),
        winner: played.winner.map(|bot| overview.name(bot)),
        is_over: played.decided_by.is_some(),
        note,
        tie_break,
        is_rematch: played.is_rematch,
        usual_games: 2 * overview.run.manifest.settings.rounds.unwrap_or(1),
        span: span.map(|(first, last)| [first.number, last.number]),
        link: games_link(first, second),
        ..shown
    }
}

/// Returns the name of a stage, such as "Stage 3" or "Semi-finals".
fn stage_name(sheet: &Scoresheet, stage: u32) -> String {
    match (sheet.system, sheet.stages - stage) {
        (EventFormat::Swiss { .. }, _) => format!("Stage {stage}"),
        (EventFormat::Knockout, 0) => "Final".into(),
        (EventFormat::Knockout, 1) => "Semi-finals".into(),
        (EventFormat::Knockout, 2) => "Quarter-finals".into(),
        (EventFormat::Knockout, left) => format!("Round of {}", 2 << left),
    }
}
