//! Converts the matches of a Swiss or knockout tournament into the data that the page and its
//! projector view draw.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::knockout;
use super::matches::{ContestResults, Match, MatchDecidingFactor, MatchGame};
use super::settings::ContestFormat;
use crate::game::BotId;
use crate::report::RunOverview;
use crate::report::matches::{BracketMatch, CumulativeMatchScore, TieBreak};
use crate::report::sections::head_to_head::games_list_url_fragment;

/// The most matches that a page includes. The page of a larger tournament omits the earliest
/// stages.
const MAX_MATCHES_ON_PAGE: usize = 5000;
/// The number of a match's latest games for which the HTML page always gets the running score. The
/// live view of a tournament shows games that have just ended, and needs the match score for them
/// even if the report leaves those games out.
const RECENT_GAMES_WITH_MATCH_SCORE: usize = 4;

/// Returns the matches and byes to draw, stage by stage. A knockout lists each stage from the top
/// of the bracket down, and has empty slots for the stages to come.
pub fn bracket_matches_to_display(
    overview: &RunOverview,
    sheet: &ContestResults,
) -> Vec<BracketMatch> {
    let is_swiss = sheet.format != ContestFormat::Knockout;
    let mut heights = vec![0; sheet.standings.len()];
    if !is_swiss {
        let bracket = knockout::first_stage_bracket(sheet.standings.len());
        for place in &sheet.standings {
            heights[place.bot] = bracket.iter().take_while(|&&seed| seed + 1 != place.seed).count();
        }
    }
    let last_unlisted = sheet.matches.iter().rev().nth(MAX_MATCHES_ON_PAGE);
    let stages = last_unlisted.map_or(1, |played| played.stage + 1)
        ..=sheet.matches.last().map_or(0, |played| played.stage);
    let held = overview.rankings.tally.samples.games().map(|record| record.fixture.number);
    let held = BTreeSet::from_iter(held);
    let totals = if is_swiss { swiss_points_after_each_stage(sheet) } else { HashMap::new() };
    let common = |stage: u32, bots: &[BotId]| BracketMatch {
        stage: contest_stage_name(sheet, stage),
        stage_number: stage,
        names: bots.iter().map(|&bot| overview.bot_name(bot)).collect(),
        totals: bots.iter().filter_map(|&bot| totals.get(&(stage, bot)).copied()).collect(),
        ..BracketMatch::default()
    };
    let played =
        sheet.matches.iter().filter(|played| stages.contains(&played.stage)).map(|played| {
            let shown =
                with_match_result(common(played.stage, &played.bots), overview, played, &held);
            ((played.stage, heights[played.bots[0]]), shown)
        });
    let byes = sheet.byes.iter().filter(|bye| stages.contains(&bye.stage)).map(|bye| {
        let shown =
            BracketMatch { is_over: true, note: "bye".into(), ..common(bye.stage, &[bye.bot]) };
        ((bye.stage, heights[bye.bot]), shown)
    });
    let mut all: Vec<_> = played.chain(byes).collect();
    all.sort_by_key(|(place, _)| *place);
    let to_come = (stages.end() + 1..=sheet.stage_count).filter(|_| !is_swiss);
    let to_come =
        to_come.flat_map(|stage| std::iter::repeat_n(stage, 1 << (sheet.stage_count - stage)));
    all.into_iter().map(|(_, shown)| shown).chain(to_come.map(|stage| common(stage, &[]))).collect()
}

/// Returns each bot's total points in a Swiss tournament at the end of each stage, keyed by stage
/// and bot.
fn swiss_points_after_each_stage(sheet: &ContestResults) -> HashMap<(u32, BotId), f64> {
    let from_matches = sheet.matches.iter().flat_map(|played| {
        played.bots.map(|bot| ((played.stage, bot), played.swiss_points_of(bot)))
    });
    let from_byes = sheet.byes.iter().map(|bye| ((bye.stage, bye.bot), 1.0));
    let mut totals = vec![0.0; sheet.standings.len()];
    let add = |((stage, bot), points): ((u32, BotId), f64)| {
        totals[bot] += points;
        ((stage, bot), totals[bot])
    };
    BTreeMap::from_iter(from_matches.chain(from_byes)).into_iter().map(add).collect()
}

/// Returns a match's running score before and after each game that the page includes (the game
/// numbers in `holds`), and after the match's latest games.
fn running_match_scores_to_display(
    played: &Match,
    holds: &BTreeSet<u64>,
) -> Vec<CumulativeMatchScore> {
    let is_wanted = |&(games, _): &(usize, &MatchGame)| {
        let mut this_and_next = played.games[games - 1..].iter().take(2);
        games + RECENT_GAMES_WITH_MATCH_SCORE > played.games.len()
            || this_and_next.any(|it| holds.contains(&it.number))
    };
    let score = |(games, game): (usize, &MatchGame)| CumulativeMatchScore {
        after: game.number,
        games,
        points: game.half_points.map(|halves| halves as f64 / 2.0),
        discs: game.discs,
    };
    (1..).zip(&played.games).filter(is_wanted).map(score).collect()
}

/// Fills in the points, the winner and any tie-break of the match `played`. `held` has the numbers
/// of the games that the page includes.
fn with_match_result(
    shown: BracketMatch,
    overview: &RunOverview,
    played: &Match,
    held: &BTreeSet<u64>,
) -> BracketMatch {
    let [first, second] = played.bots;
    let span = played.games.first().zip(played.games.last());
    let (note, tie_break) = match (played.decided_by, played.discs) {
        (Some(MatchDecidingFactor::Discs), discs @ [own, other]) => {
            (format!("on discs, {own} to {other}"), Some(TieBreak::Discs(discs)))
        }
        (Some(MatchDecidingFactor::Seeding), _) => ("on seeding".into(), Some(TieBreak::Seeding)),
        (Some(MatchDecidingFactor::Games) | None, _) => (String::new(), None),
    };
    BracketMatch {
        points: span.map_or(Vec::new(), |_| played.points().into()),
        scores: running_match_scores_to_display(played, held),
        winner: played.winner.map(|bot| overview.bot_name(bot)),
        is_over: played.decided_by.is_some(),
        note,
        tie_break,
        is_rematch: played.is_rematch,
        usual_games: 2 * overview.run.manifest.settings.rounds.unwrap_or(1),
        span: span.map(|(first, last)| [first.number, last.number]),
        link: games_list_url_fragment(first, second),
        ..shown
    }
}

/// Returns the name of a stage, such as "Stage 3" or "Semi-finals".
fn contest_stage_name(sheet: &ContestResults, stage: u32) -> String {
    match (sheet.format, sheet.stage_count - stage) {
        (ContestFormat::Swiss { .. }, _) => format!("Stage {stage}"),
        (ContestFormat::Knockout, 0) => "Final".into(),
        (ContestFormat::Knockout, 1) => "Semi-finals".into(),
        (ContestFormat::Knockout, 2) => "Quarter-finals".into(),
        (ContestFormat::Knockout, left) => format!("Round of {}", 2 << left),
    }
}
