//! The standings and the head-to-head figures, worked out from a tally.

use serde::Serialize;

use super::tally::{Showing, Tally};
use crate::game::BotId;
use crate::stats::elo;
use crate::stats::estimate::Estimate;
use crate::stats::rating::{Encounter, Rating, rate};

/// What is undefined or unbounded is `None`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figures {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub win_rate: Option<f64>,
    pub score: Option<f64>,
    pub score_low: Option<f64>,
    pub score_high: Option<f64>,
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub forfeits: u64,
    pub forfeit_wins: u64,
    #[serde(skip)]
    pub estimate: Option<Estimate>,
}

impl Figures {
    /// The Elo figures are against the opponents as a whole.
    fn new(showing: &Showing) -> Figures {
        let ([losses, draws, wins], games, score) =
            (showing.results.0, showing.results.games(), showing.results.score());
        let estimate = score.and_then(|score| Estimate::new(score, &showing.pairs));
        let (score_low, score_high) =
            (estimate.map(|found| found.low), estimate.map(|found| found.high));
        let [elo, elo_low, elo_high] =
            [score, score_low, score_high].map(|score| score.and_then(elo::from_score));
        let win_rate = score.map(|_| wins as f64 / games as f64);
        let Showing { forfeits, forfeit_wins, .. } = *showing;
        Figures {
            games,
            wins,
            draws,
            losses,
            win_rate,
            score,
            score_low,
            score_high,
            elo,
            elo_low,
            elo_high,
            forfeits,
            forfeit_wins,
            estimate,
        }
    }

    fn rated(self, rating: Option<Rating>) -> Figures {
        let (elo_low, elo_high) =
            rating.map(|rating| (rating.low, rating.high)).unwrap_or_default();
        Figures { elo: rating.map(|rating| rating.elo), elo_low, elo_high, ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Standing {
    /// Bots that are level share a rank.
    pub rank: usize,
    pub bot: BotId,
    #[serde(flatten)]
    pub figures: Figures,
    pub score_as_black: Option<f64>,
    pub score_as_white: Option<f64>,
    pub disc_diff: Option<f64>,
    pub ms_per_move: Option<f64>,
    pub max_ms: Option<f64>,
}

/// One pairing from one side.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Meeting {
    pub bot: BotId,
    pub opponent: BotId,
    #[serde(flatten)]
    pub figures: Figures,
    pub los: Option<f64>,
    pub distinct_games: u64,
    #[serde(skip)]
    pub distinct_pairs: u64,
}

impl Meeting {
    pub fn is_mostly_repeats(&self) -> bool {
        2 * self.distinct_games < self.figures.games
    }
}

pub struct Tables<'a> {
    pub tally: &'a Tally,
    /// Best first.
    pub standings: Vec<Standing>,
}

impl<'a> Tables<'a> {
    pub fn new(tally: &'a Tally) -> anyhow::Result<Tables<'a>> {
        let encounters = tally.pairings.iter().map(|(bots, pairing)| {
            let bots = bots.map(|bot| bot.0);
            let Showing { results, pairs, .. } = pairing.showing;
            Encounter { bots, games: results.games() as f64, points: results.points(), pairs }
        });
        let ratings = rate(tally.bots.len(), &encounters.collect::<Vec<_>>());
        let standing = |(bot, (own, rating)): (usize, (&super::tally::BotTally, _))| {
            let finished: u64 = own.margins.values().sum();
            let lead: f64 =
                own.margins.iter().map(|(&margin, &games)| f64::from(margin) * games as f64).sum();
            Standing {
                rank: 0,
                bot: BotId(bot),
                figures: Figures::new(&own.showing).rated(rating),
                score_as_black: own.by_color.black.score(),
                score_as_white: own.by_color.white.score(),
                disc_diff: (finished > 0).then(|| lead / finished as f64),
                ms_per_move: own.effort.mean_ms(),
                max_ms: own.effort.longest_ms(),
            }
        };
        let mut standings: Vec<Standing> =
            tally.bots.iter().zip(ratings).enumerate().map(standing).collect();

        // By rating, since scores from a gauntlet cannot be compared. Rounding keeps equals equal.
        let merit = |standing: &Standing| {
            [standing.figures.elo, standing.figures.score]
                .map(|value| value.map(|value| (value * 1e5).round() as i64))
        };
        standings.sort_by_key(|standing| std::cmp::Reverse(merit(standing)));
        for place in 0..standings.len() {
            let level = place
                .checked_sub(1)
                .filter(|&above| merit(&standings[above]) == merit(&standings[place]));
            standings[place].rank = level.map_or(place + 1, |above| standings[above].rank);
        }
        Ok(Tables { tally, standings })
    }

    /// Ranks the bots by an event's result, the best first, instead of by rating.
    pub fn rank_as(&mut self, places: &[(BotId, usize)]) {
        let mut ranks = vec![(usize::MAX, 0); self.standings.len()];
        for (order, &(bot, rank)) in places.iter().enumerate() {
            ranks[bot] = (order, rank);
        }
        self.standings.sort_by_key(|standing| ranks[standing.bot]);
        self.standings.iter_mut().for_each(|standing| standing.rank = ranks[standing.bot].1);
    }

    /// `None` if the two are not paired.
    pub fn meeting(&self, bot: BotId, opponent: BotId) -> Option<Meeting> {
        let pairing = self.tally.pairings.get(&[bot.min(opponent), bot.max(opponent)])?;
        let figures = Figures::new(&if bot < opponent {
            pairing.showing
        } else {
            pairing.showing.reversed()
        });
        let los = figures.estimate.map(|estimate| estimate.los);
        Some(Meeting {
            bot,
            opponent,
            figures,
            los,
            distinct_games: pairing.distinct_games,
            distinct_pairs: pairing.showing.pairs.distinct,
        })
    }

    /// Every pairing among the best `bots`, from both sides, in the order of the standings.
    pub fn meetings_among(&self, bots: usize) -> impl Iterator<Item = Meeting> {
        let best = move || self.standings.iter().take(bots).map(|standing| standing.bot);
        best().flat_map(move |bot| best().filter_map(move |opponent| self.meeting(bot, opponent)))
    }

    /// Every pairing once, from the side of its earlier-listed bot.
    pub fn pairings(&self) -> impl Iterator<Item = Meeting> {
        self.tally.pairings.keys().filter_map(|&[bot, opponent]| self.meeting(bot, opponent))
    }
}
