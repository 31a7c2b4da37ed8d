//! Computes Elo ratings for all bots of a run with the Bradley-Terry model. The confidence
//! intervals come from the sandwich (robust) estimator, using the variance of the pairs of games.

pub mod fit;
pub mod groups;
mod matrix;
mod pairing_totals;

use super::elo::ELO_PER_LOG_ODDS;
use super::{NotConvergedError, Z_SCORE_95_PERCENT};
use fit::{RatingFit, VarianceMethod};

pub use pairing_totals::PairingTotals;

/// A bot's Elo rating with its 95% confidence interval. An end of the interval is `None` if the
/// games set no bound there, as when the bot won every game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Rating {
    fn new(elo: f64, variance: f64, [has_floor, has_ceiling]: [bool; 2]) -> Rating {
        let margin = elo_margin_of_error(variance);
        Rating {
            elo,
            low: has_floor.then_some(elo - margin),
            high: has_ceiling.then_some(elo + margin),
        }
    }
}

/// Returns each bot's Elo rating relative to the mean of all bots. A bot without games has no
/// rating. No bot has a rating until chains of games connect all the bots that have played.
pub fn fit_ratings(
    bots: usize,
    pairing_totals: &[PairingTotals],
) -> Result<Vec<Option<Rating>>, NotConvergedError> {
    let field = RatingPool::new(bots, pairing_totals.iter().copied());
    let labels = groups::connected_component_labels(
        field.members.len(),
        field.pairing_totals.iter().map(|met| met.bots),
    );
    if labels.is_empty() || labels.iter().any(|&label| label != labels[0]) {
        return Ok(vec![None; bots]);
    }
    Ok(field.ratings(&field.fit(VarianceMethod::Conservative)?))
}

/// Returns each bot's Elo rating on the scale set by the bots whose rating is `known`. A bot has no
/// rating unless a chain of games connects it to such a bot.
pub fn fit_ratings_on_fixed_scale(
    known: &[Option<f64>],
    encounters: &[PairingTotals],
) -> Result<Vec<Option<Rating>>, NotConvergedError> {
    let played = || encounters.iter().copied().filter(|totals| totals.games > 0.0);
    let labels =
        groups::connected_component_labels(known.len(), played().map(|totals| totals.bots));
    let on_scale: Vec<usize> =
        (0..known.len()).filter(|&bot| known[bot].is_some()).map(|bot| labels[bot]).collect();
    let linked = played().filter(|totals| on_scale.contains(&labels[totals.bots[0]]));
    let field = RatingPool::new(known.len(), linked);
    let exact = |elo: f64| Rating { elo, low: Some(elo), high: Some(elo) };
    let mut ratings: Vec<Option<Rating>> = known.iter().map(|elo| elo.map(exact)).collect();
    if field.members.is_empty() {
        return Ok(ratings);
    }
    let strengths: Vec<Option<f64>> =
        field.members.iter().map(|&bot| known[bot].map(|elo| elo / ELO_PER_LOG_ODDS)).collect();
    let fit = RatingFit::new(&field.pairing_totals, &strengths, VarianceMethod::Conservative)?;
    let is_known: Vec<bool> = strengths.iter().map(Option::is_some).collect();
    let bounded = groups::which_ratings_are_bounded(&is_known, &field.pairing_totals);
    for (member, &bot) in field.members.iter().enumerate() {
        ratings[bot].get_or_insert_with(|| rating_of_pool_member(&fit, member, bounded[member]));
    }
    Ok(ratings)
}

/// The bots that have played at least one game, with their results. These bots are called members,
/// and are renumbered from 0 for fitting ratings.
pub(super) struct RatingPool {
    /// The number of bots in the run, including the bots without games.
    run_bot_count: usize,
    /// The original number of each bot that has played, in ascending order.
    pub members: Vec<usize>,
    /// The results between the bots, which are identified here by their index in `members`.
    pub pairing_totals: Vec<PairingTotals>,
}

impl RatingPool {
    pub fn new(run_bot_count: usize, totals: impl Iterator<Item = PairingTotals>) -> RatingPool {
        let mut pairing_totals: Vec<PairingTotals> = totals.filter(|met| met.games > 0.0).collect();
        let mut has_played = vec![false; run_bot_count];
        pairing_totals.iter().flat_map(|met| met.bots).for_each(|bot| has_played[bot] = true);
        let members: Vec<usize> = (0..run_bot_count).filter(|&bot| has_played[bot]).collect();
        let renumber = |bot: usize| members.partition_point(|&member| member < bot);
        pairing_totals.iter_mut().for_each(|met| met.bots = met.bots.map(renumber));
        RatingPool { run_bot_count, members, pairing_totals }
    }

    /// Returns the index in `members` of the bot whose original number is `bot`.
    pub fn member_index(&self, bot: usize) -> usize {
        self.members.partition_point(|&member| member < bot)
    }

    /// Fits the members' ratings. Chains of games must connect all members.
    pub fn fit(&self, spread: VarianceMethod) -> Result<RatingFit, NotConvergedError> {
        RatingFit::new(&self.pairing_totals, &vec![None; self.members.len()], spread)
    }

    /// Returns the ratings, indexed by the bots' original numbers, shifted so that the bot `anchor`
    /// is rated `elo`. Each confidence interval is for the difference from `anchor`. Returns `None`
    /// if `anchor` has not played.
    pub fn anchored_ratings(
        &self,
        fit: &RatingFit,
        anchor: usize,
        elo: f64,
    ) -> Option<Vec<Option<Rating>>> {
        let is_anchor: Vec<bool> = self.members.iter().map(|&bot| bot == anchor).collect();
        let centre = fit.mean_strength_of_bots(&[self.members.binary_search(&anchor).ok()?]);
        let bounded = groups::which_ratings_are_bounded(&is_anchor, &self.pairing_totals);
        let mut ratings = vec![None; self.run_bot_count];
        for (member, &bot) in self.members.iter().enumerate() {
            let elo = elo + (fit.strengths[member] - centre.strength) * ELO_PER_LOG_ODDS;
            ratings[bot] = Some(Rating::new(
                elo,
                fit.relative_strength_gradient_and_variance(member, &centre).1,
                bounded[member],
            ));
        }
        Some(ratings)
    }

    /// Returns the ratings relative to the members' mean, indexed by the bots' original numbers.
    pub fn ratings(&self, fit: &RatingFit) -> Vec<Option<Rating>> {
        let mut ratings = vec![None; self.run_bot_count];
        let groups =
            groups::strongly_connected_bot_groups(self.members.len(), &self.pairing_totals);
        let bots_in_groups: usize =
            groups.iter().map(|group| group.bots.len()).filter(|&size| size > 1).sum();
        for group in groups {
            // A group that won every game against the other bots has no upper bound on its ratings,
            // and a group that lost every game has no lower bound. The main group, which has most
            // of the bots, is exempt. Otherwise a few bots that lose every game would leave all the
            // others without an upper bound.
            let is_main_group = group.bots.len() > 1 && 2 * group.bots.len() > bots_in_groups;
            let bounded =
                [group.lost_all_against_other_groups(), group.won_all_against_other_groups()]
                    .map(|is_open| is_main_group || !is_open);
            for member in group.bots {
                ratings[self.members[member]] = Some(rating_of_pool_member(fit, member, bounded));
            }
        }
        ratings
    }
}

fn rating_of_pool_member(fit: &RatingFit, member: usize, bounded: [bool; 2]) -> Rating {
    Rating::new(fit.strengths[member] * ELO_PER_LOG_ODDS, fit.variance(member), bounded)
}

/// Returns the margin of error in Elo, which is half the width of the 95% confidence interval.
/// `variance` is that of a strength in log-odds.
pub(super) fn elo_margin_of_error(variance: f64) -> f64 {
    Z_SCORE_95_PERCENT * ELO_PER_LOG_ODDS * variance.sqrt()
}

/// Returns whether `best`, the highest of `rating_count` ratings, is significantly above `other`.
/// The highest of many ratings is partly high by luck, so the p-value is multiplied by the number
/// of ways to choose two ratings (the Bonferroni correction).
pub fn is_top_rating_significantly_higher(
    best: Rating,
    other: Rating,
    rating_count: usize,
) -> bool {
    let Some((low, high)) = best.low.zip(other.high) else { return false };
    let deviation =
        (best.elo - low).hypot(high - other.elo) / (elo_margin_of_error(1.0) / ELO_PER_LOG_ODDS);
    let chance = libm::erfc((best.elo - other.elo) / deviation / std::f64::consts::SQRT_2);
    chance * (rating_count * (rating_count - 1) / 2) as f64 <= 0.05
}

/// Returns how many pairs of games a bot should play next, if its rating has the margin of error
/// `margin` and should reach `target_margin`. The batch has half of the pairs that seem to be
/// lacking, and at most `most` pairs, but never fewer than four.
pub fn game_pairs_in_next_batch(margin: f64, target_margin: f64, most: f64) -> usize {
    let pairs_between_equals = (elo_margin_of_error(2.0) / target_margin).powi(2);
    let lacking = pairs_between_equals * (1.0 - (target_margin / margin).powi(2));
    (lacking / 2.0).max(pairs_between_equals / 25.0).min(most).max(4.0) as usize
}
