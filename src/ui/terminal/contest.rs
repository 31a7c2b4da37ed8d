//! What is printed of a Swiss or a knockout.

use super::grid::{grid, percent};
use super::summary::listed;
use super::verdict::upset;
use crate::base::text::counted;
use crate::results::kinds::{Contest, System};
use crate::results::store::Manifest;
use crate::tournament::Overview;
use crate::tournament::schedulers::contest::{Decider, Match, Scoresheet};
use crate::ui::tables::matches::MATCHES;

/// Of a larger event, only the last matches are listed.
const LISTED_MATCHES: usize = 15;

pub fn terms(manifest: &Manifest, contest: &Contest) -> String {
    let system = match contest.system {
        System::Swiss { .. } => "Swiss",
        System::Knockout => "Knockout",
    };
    let rounds = manifest.settings.rounds.unwrap_or(1);
    format!(
        "{system} in {}; a match is {} x 2 colours = {} games",
        counted(contest.stages(), "stage"),
        counted(rounds, "round"),
        2 * rounds
    )
}

pub fn results(overview: &Overview, sheet: &Scoresheet) -> Vec<String> {
    vec![matches(&overview.run.manifest, sheet), places(overview, sheet)]
}

fn places(overview: &Overview, sheet: &Scoresheet) -> String {
    let rows = sheet.places.iter().zip(&overview.tables.standings).map(|(place, standing)| {
        let figures = standing.figures;
        let mut row =
            vec![place.rank.to_string(), overview.run.manifest.bots[place.bot].name.clone()];
        row.extend(
            [Some(place.points), place.buchholz]
                .into_iter()
                .flatten()
                .map(|points| points.to_string()),
        );
        row.extend([place.discs.to_string(), place.seed.to_string()]);
        row.push(format!("{}-{}-{}", figures.wins, figures.draws, figures.losses));
        row.push(percent(figures.score));
        row
    });
    let points: &[&str] = match sheet.system {
        System::Swiss { .. } => &["points", "Buchholz"],
        System::Knockout => &["matches won"],
    };
    grid(&[&["#", "<bot"], points, &["discs", "seed", "games W-D-L", "score"]].concat(), rows)
}

fn matches(manifest: &Manifest, sheet: &Scoresheet) -> String {
    let decided: Vec<&Match> =
        sheet.matches.iter().filter(|played| played.decided_by.is_some()).collect();
    let listed = &decided[decided.len().saturating_sub(LISTED_MATCHES)..];
    let rows = listed.iter().map(|played| {
        let [first, second] = played.bots.map(|bot| &manifest.bots[bot].name);
        let [won, lost] = played.half_points.map(|halves| halves as f64 / 2.0);
        let how = match played.decided_by {
            Some(Decider::Discs) => {
                format!(", on discs ({} to {})", played.discs[0], played.discs[1])
            }
            Some(Decider::Seeding) => ", on seeding".to_owned(),
            _ => String::new(),
        };
        let winner = played.winner.map_or("-", |bot| &manifest.bots[bot].name);
        vec![
            played.stage.to_string(),
            format!("{first} vs {second}"),
            format!("{won}-{lost}"),
            format!("{winner}{how}"),
        ]
    });
    let scope = if listed.len() < decided.len() {
        format!("The last {LISTED_MATCHES} matches")
    } else {
        "Matches".to_owned()
    };
    format!(
        "{scope} ({MATCHES} has all)\n{}",
        grid(&["stage", "<match", "points", "<winner"], rows)
    )
}

/// Winning an event takes few games, so it is not taken for being stronger.
pub fn sentence(overview: &Overview, sheet: &Scoresheet) -> String {
    let [first, second] = [0, 1].map(|place| sheet.places[place]);
    let [winner, runner_up] =
        [first, second].map(|place| &overview.run.manifest.bots[place.bot].name);
    if !overview.is_complete {
        let stage = sheet.matches.last().map_or(1, |played| played.stage);
        return format!("Stage {stage} of {} is not over yet.", sheet.stages);
    }
    let event = match sheet.system {
        System::Swiss { .. } if first.points == second.points => {
            let level = sheet.places[1..].iter().filter(|place| place.points == first.points);
            let level = level.map(|place| overview.run.manifest.bots[place.bot].name.as_str());
            format!(
                "the Swiss on tie-breaks, level with {} on {}",
                listed(&Vec::from_iter(level)),
                counted(first.points, "point")
            )
        }
        System::Swiss { .. } => {
            format!("the Swiss with {}, ahead of {runner_up}", counted(first.points, "point"))
        }
        System::Knockout => format!("the knockout, beating {runner_up} in the final"),
    };
    let upset = upset(overview, first.bot);
    let meeting = overview.tables.meeting(first.bot, second.bot);
    let strength =
        match meeting.and_then(|meeting| Some((meeting.figures, meeting.figures.estimate?))) {
            Some((figures, _)) if figures.forfeit_wins > 0 => {
                format!(
                    "{runner_up} forfeited {} of their {} games.",
                    figures.forfeit_wins, figures.games
                )
            }
            Some((_, estimate)) if estimate.low > 0.5 => {
                format!("Their games show it to be stronger than {runner_up}.")
            }
            Some((_, estimate)) if estimate.high < 0.5 => {
                return format!("{winner} wins {event}.{upset}");
            }
            _ => format!("The games are too few to show whether it plays better than {runner_up}."),
        };
    format!("{winner} wins {event}. {strength}{upset}")
}
