//! Ratings on the fixed scale, in a table and in words.

use super::grid::{grid, percent};
use super::verdict::AGAINST_REPEATS;
use crate::base::text::counted;
use crate::engine::builtin::Builtin;
use crate::results::kinds::rate::Rate;
use crate::results::standings::{Figures, Standing, scale};
use crate::results::store::Manifest;
use crate::stats::scale::Reading;
use crate::tournament::Overview;
use crate::tournament::schedulers::rate::{Progress, Ratings};

/// Beyond this many bots, only those whose rating fell short get a sentence.
const MOST_SENTENCES: usize = 5;

pub fn terms(rate: &Rate, manifest: &Manifest) -> String {
    let cap =
        manifest.settings.rounds.map(|rounds| format!(", for at most {}", counted(rounds, "pair")));
    format!(
        "Against the nearest levels, until each rating is known to within {}{}",
        rate.within,
        cap.unwrap_or_default()
    )
}

/// The levels that played stand among the bots.
pub fn results(overview: &Overview, ratings: &Ratings) -> Vec<String> {
    let standings = overview.tables.standings.iter();
    let rows = standings.filter(|standing| standing.figures.games > 0).map(|standing| {
        let Figures { games, wins, draws, losses, score, .. } = standing.figures;
        let is_entered = standing.bot.0 < ratings.progress.len();
        let interval = match standing.reading {
            Some(Reading::Between { low, high, .. }) if is_entered => {
                format!("{} to {}", figure(low), figure(high))
            }
            _ => String::new(),
        };
        vec![
            overview.run.manifest.bots[standing.bot].name.clone(),
            games.to_string(),
            format!("{wins}-{draws}-{losses}"),
            percent(score),
            cell(standing.reading),
            interval,
        ]
    });
    vec![grid(&["<bot", "games", "W-D-L", "score", "rating", "95% interval"], rows)]
}

pub fn cell(reading: Option<Reading>) -> String {
    match reading {
        Some(Reading::Between { rating, .. }) => figure(rating),
        Some(Reading::AtLeast(low)) => format!("above {}", figure(low)),
        Some(Reading::AtMost(high)) => format!("below {}", figure(high)),
        None => "-".to_owned(),
    }
}

pub fn sentence(overview: &Overview, ratings: &Ratings) -> String {
    let entered = overview
        .tables
        .standings
        .iter()
        .filter_map(|standing| Some((standing, *ratings.progress.get(standing.bot.0)?)));
    let is_told = |&(place, (_, progress)): &(usize, (&Standing, Progress))| {
        ratings.progress.len() <= MOST_SENTENCES || place == 0 || progress != Progress::Rated
    };
    let lines = entered.enumerate().filter(is_told).map(|(_, (standing, progress))| {
        line(&overview.run.manifest.bots[standing.bot].name, standing, progress)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn line(name: &str, standing: &Standing, progress: Progress) -> String {
    let Figures { games, forfeits, .. } = standing.figures;
    if progress == Progress::Broken {
        return format!(
            "{name} has no rating: it forfeited {forfeits} of its {games} games. Mend it with the help of `referee check`."
        );
    }
    let rating = match standing.reading {
        None => return format!("{name} has no rating yet."),
        Some(Reading::Between { rating, low, high }) => {
            format!(
                "{} (95% interval: {} to {}): {}",
                figure(rating),
                figure(low),
                figure(high),
                position(rating)
            )
        }
        Some(Reading::AtLeast(low)) => format!("at least {}: {}", figure(low), bound(low, "above")),
        Some(Reading::AtMost(high)) => {
            format!("at most {}: {}", figure(high), bound(high, "below"))
        }
    };
    let mut remarks = Vec::from_iter(match progress {
        Progress::Playing => Some("It has more games to play.".to_owned()),
        Progress::AtTheCap => Some("It was stopped by --rounds.".to_owned()),
        Progress::OutOfOpenings => Some(format!("Its openings are used up. {AGAINST_REPEATS}")),
        Progress::Rated | Progress::Broken => None,
    });
    remarks
        .extend((forfeits > 0).then(|| format!("It forfeited {forfeits} of its {games} games.")));
    let stop = if remarks.is_empty() { "" } else { ". " };
    format!("{name} is rated {rating}{stop}{}", remarks.join(" "))
}

fn bound(end: f64, side: &str) -> String {
    let position = position(end);
    match position.starts_with(side) {
        true => format!("{position}, off the end of the scale"),
        false => format!("{position}, or anywhere {side} that"),
    }
}

fn position(rating: f64) -> String {
    let rungs = scale::rungs();
    let below = rungs.partition_point(|rung| rung.rating().is_some_and(|own| own <= rating));
    let name = |rung: Builtin| rung.to_string().replace(':', " ");
    match (below.checked_sub(1).map(|place| rungs[place]), rungs.get(below)) {
        (Some(lower), Some(&upper)) => format!("between {} and {}", name(lower), name(upper)),
        (Some(top), None) => format!("above {}", name(top)),
        (None, _) => format!("below {}", name(rungs[0])),
    }
}

/// As in `1,240`.
pub fn figure(rating: f64) -> String {
    let whole = rating.round() as i64;
    match whole / 1000 {
        0 => whole.to_string(),
        thousands => format!("{thousands},{:03}", (whole % 1000).abs()),
    }
}
