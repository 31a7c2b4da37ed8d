//! Shows the results of `referee rate` as a table and as a sentence for each bot.

use anyhow::Result;

use super::schedule::{RatingStatus, Ratings};
use crate::base::text::counted;
use crate::engine::builtin::Builtin;
use crate::othello::Size;
use crate::report::sections::standings::{rating_in_words, rating_interval};
use crate::report::wording::{AGAINST_REPEATS, rating_figure, wins_draws_losses};
use crate::report::{Block, Comparison, Field, Presentation, RunOverview, Story, Table, percent};
use crate::results::analysis::{Accuracy, Analysis, Scope, review_all};
use crate::results::standings::{Figures, Rankings, Standing, Tally, scale};
use crate::stats::scale::Reading;

/// The most bots that each get a sentence. With more, only the best bot and the bots whose rating
/// is incomplete get one.
const MOST_SENTENCES: usize = 5;

impl Presentation for Ratings {
    fn rankings<'a>(&self, tally: &'a Tally) -> Result<Rankings<'a>> {
        let mut rankings = Rankings::new(tally)?;
        rankings.rank_as(&Vec::from_iter(self.order.iter().copied().zip(1..)));
        Ok(rankings)
    }

    /// Returns the table and the sentences. No card is added, because every run in which a level
    /// plays already gets a card of ratings.
    fn story<'a>(&'a self, overview: &'a RunOverview) -> Result<Story<'a>> {
        let size = overview.size();
        let title = format!("A rating of {} on {size}", counted(self.progress.len(), "bot"));
        let perfect = perfect_shares(overview)?;
        let mut story = Story::new(overview, title, sentence(overview, self, &perfect));
        // The page has no heat map, because each bot plays only a few of the levels.
        story.comparison = Comparison::BotByBot;
        let mut table = Table::of(overview.standings_with_games())
            .left("bot", |own| overview.name(own.bot))
            .right("games", |own| own.figures.games)
            .right("W-D-L", |own| wins_draws_losses(&own.figures))
            .right("score", |own| percent(own.figures.score))
            .right(&format!("rating on {size}"), rating_in_words)
            .right("95% interval", rating_interval);
        if size == Size::Four {
            table = table.right("perfect moves", |own| percent(perfect[own.bot]));
            let share = move |own: &Standing| Field::decimal(perfect[own.bot], 6);
            story.standings = story.standings.column("perfect_moves", share);
        }
        story.blocks.push(Block::Table(table.build()));
        Ok(story)
    }
}

/// Returns the fraction of each bot's moves that were perfect, indexed by bot id. The fractions are
/// computed only on a 4x4 board, and are otherwise `None`.
fn perfect_shares(overview: &RunOverview) -> Result<Vec<Option<f64>>> {
    // A live page does not show the shares until the run is over, and solving every game takes time.
    let is_wanted = overview.size() == Size::Four && !overview.is_live;
    let records = if is_wanted { overview.run.all_games()? } else { Vec::new() };
    let scope = Scope::new(Size::Four, 0, Some(0));
    let reviews = review_all(&records, scope, || ());
    let analysis = Analysis::new(scope, overview.rankings.tally, &records, &reviews);
    Ok(analysis.bots.iter().map(Accuracy::perfect_share).collect())
}

/// Returns the conclusion of the run, with one line about each bot's rating.
fn sentence(overview: &RunOverview, ratings: &Ratings, perfect: &[Option<f64>]) -> String {
    let entered = overview
        .rankings
        .standings
        .iter()
        .filter_map(|standing| Some((standing, *ratings.progress.get(standing.bot.0)?)));
    let is_told = |&(place, (_, progress)): &(usize, (&Standing, RatingStatus))| {
        ratings.progress.len() <= MOST_SENTENCES || place == 0 || progress != RatingStatus::Rated
    };
    let lines = entered.enumerate().filter(is_told).map(|(_, (standing, progress))| {
        let line = line(&overview.name(standing.bot), standing, progress, overview.size());
        match perfect[standing.bot.0] {
            None => line,
            share => format!(
                "{}. {} of its moves were perfect.",
                line.trim_end_matches('.'),
                percent(share)
            ),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Describes one bot's rating, where it lies among the built-in levels, and why it is incomplete,
/// if it is.
fn line(name: &str, standing: &Standing, progress: RatingStatus, size: Size) -> String {
    let Figures { games, forfeits, .. } = standing.figures;
    if progress == RatingStatus::Broken {
        return format!(
            "{name} has no rating: it forfeited {forfeits} of its {games} games. Run `referee check` on it to find out why."
        );
    }
    let rating = match standing.reading {
        None => return format!("{name} has no rating yet."),
        Some(Reading::Between { rating, low, high }) => {
            format!(
                "{} (95% interval: {} to {}): {}",
                rating_figure(rating),
                rating_figure(low),
                rating_figure(high),
                position(rating, size)
            )
        }
        Some(Reading::AtLeast(low)) => {
            format!("at least {}: {}", rating_figure(low), bound(low, true, size))
        }
        Some(Reading::AtMost(high)) => {
            format!("at most {}: {}", rating_figure(high), bound(high, false, size))
        }
    };
    let mut remarks = Vec::from_iter(match progress {
        RatingStatus::Playing => Some("It has more games to play.".to_owned()),
        RatingStatus::AtTheCap => Some(
            "It reached the limit set by --rounds before its rating was as precise as requested."
                .to_owned(),
        ),
        RatingStatus::OutOfOpenings => Some(format!(
            "Its openings are used up, so more games would not make the rating more precise. {AGAINST_REPEATS}"
        )),
        RatingStatus::Rated | RatingStatus::Broken => None,
    });
    remarks
        .extend((forfeits > 0).then(|| format!("It forfeited {forfeits} of its {games} games.")));
    let stop = if remarks.is_empty() { "" } else { ". " };
    format!("{name} is rated {rating}, on {size}{stop}{}", remarks.join(" "))
}

/// Describes where a one-sided bound on a rating lies among the built-in levels. `is_least` is true
/// for a lower bound.
fn bound(end: f64, is_least: bool, size: Size) -> String {
    let (side, end_of_scale) =
        if is_least { ("above", scale::rungs().len()) } else { ("below", 0) };
    match rungs_below(end, size) == end_of_scale {
        true => format!("{}, off the end of the scale", position(end, size)),
        false => format!("{}, or anywhere {side} that", position(end, size)),
    }
}

/// Counts the reference bots of the fixed scale whose rating is at most `rating`.
fn rungs_below(rating: f64, size: Size) -> usize {
    scale::rungs().partition_point(|rung| rung.rating(size).is_some_and(|own| own <= rating))
}

/// Describes where a rating lies among the built-in levels, such as "between level 3 and level 4".
fn position(rating: f64, size: Size) -> String {
    let rungs = scale::rungs();
    let below = rungs_below(rating, size);
    let name = |rung: Builtin| rung.to_string().replace(':', " ");
    match (below.checked_sub(1).map(|place| rungs[place]), rungs.get(below)) {
        (Some(lower), Some(&upper)) => format!("between {} and {}", name(lower), name(upper)),
        (Some(top), None) => format!("above {}", name(top)),
        (None, _) => format!("below {}", name(rungs[0])),
    }
}
