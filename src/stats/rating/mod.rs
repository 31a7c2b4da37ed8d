//! Bradley-Terry ratings for a whole field, with sandwich errors from the spread of the pairs.

mod encounter;
pub mod fit;
pub mod groups;
mod matrix;

use super::elo::PER_LOG_ODDS;
use super::{NotConverged, Z95};
use fit::{Fit, Spread};

pub use encounter::Encounter;

/// An end of the interval is `None` where the games set no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Rating {
    fn new(elo: f64, variance: f64, [has_floor, has_ceiling]: [bool; 2]) -> Rating {
        let reach = reach(variance);
        Rating {
            elo,
            low: has_floor.then_some(elo - reach),
            high: has_ceiling.then_some(elo + reach),
        }
    }
}

/// Elo against the field's average. A bot without games has no rating, and nobody has one until
/// games link all the others.
pub fn rate(bots: usize, encounters: &[Encounter]) -> Result<Vec<Option<Rating>>, NotConverged> {
    let field = Field::new(bots, encounters.iter().copied());
    let labels = groups::linked(field.members.len(), field.encounters.iter().map(|met| met.bots));
    if labels.is_empty() || labels.iter().any(|&label| label != labels[0]) {
        return Ok(vec![None; bots]);
    }
    Ok(field.ratings(&field.fit(Spread::Cautious)?))
}

/// Elo on the scale that the bots with a `known` rating set, for all that games link to them.
pub fn rate_against(
    known: &[Option<f64>],
    encounters: &[Encounter],
) -> Result<Vec<Option<Rating>>, NotConverged> {
    let played = || encounters.iter().copied().filter(|encounter| encounter.games > 0.0);
    let labels = groups::linked(known.len(), played().map(|encounter| encounter.bots));
    let on_scale: Vec<usize> =
        (0..known.len()).filter(|&bot| known[bot].is_some()).map(|bot| labels[bot]).collect();
    let linked = played().filter(|encounter| on_scale.contains(&labels[encounter.bots[0]]));
    let field = Field::new(known.len(), linked);
    let exact = |elo: f64| Rating { elo, low: Some(elo), high: Some(elo) };
    let mut ratings: Vec<Option<Rating>> = known.iter().map(|elo| elo.map(exact)).collect();
    if field.members.is_empty() {
        return Ok(ratings);
    }
    let strengths: Vec<Option<f64>> =
        field.members.iter().map(|&bot| known[bot].map(|elo| elo / PER_LOG_ODDS)).collect();
    let fit = Fit::new(&field.encounters, &strengths, Spread::Cautious)?;
    let is_known: Vec<bool> = strengths.iter().map(Option::is_some).collect();
    let bounded = groups::bounded_against(&is_known, &field.encounters);
    for (member, &bot) in field.members.iter().enumerate() {
        ratings[bot].get_or_insert_with(|| rating(&fit, member, bounded[member]));
    }
    Ok(ratings)
}

/// The bots that have played, renumbered from 0.
pub(super) struct Field {
    bots: usize,
    pub members: Vec<usize>,
    pub encounters: Vec<Encounter>,
}

impl Field {
    pub fn new(bots: usize, encounters: impl Iterator<Item = Encounter>) -> Field {
        let mut encounters: Vec<Encounter> = encounters.filter(|met| met.games > 0.0).collect();
        let mut has_played = vec![false; bots];
        encounters.iter().flat_map(|met| met.bots).for_each(|bot| has_played[bot] = true);
        let members: Vec<usize> = (0..bots).filter(|&bot| has_played[bot]).collect();
        let renumber = |bot: usize| members.partition_point(|&member| member < bot);
        encounters.iter_mut().for_each(|met| met.bots = met.bots.map(renumber));
        Field { bots, members, encounters }
    }

    pub fn member(&self, bot: usize) -> usize {
        self.members.partition_point(|&member| member < bot)
    }

    /// Games must link all members.
    pub fn fit(&self, spread: Spread) -> Result<Fit, NotConverged> {
        Fit::new(&self.encounters, &vec![None; self.members.len()], spread)
    }

    /// By the bots' own numbers, with `anchor` at `elo` and intervals for the gap to it.
    pub fn ratings_against(
        &self,
        fit: &Fit,
        anchor: usize,
        elo: f64,
    ) -> Option<Vec<Option<Rating>>> {
        let is_anchor: Vec<bool> = self.members.iter().map(|&bot| bot == anchor).collect();
        let centre = fit.centre_of(&[self.members.binary_search(&anchor).ok()?]);
        let bounded = groups::bounded_against(&is_anchor, &self.encounters);
        let mut ratings = vec![None; self.bots];
        for (member, &bot) in self.members.iter().enumerate() {
            let elo = elo + (fit.strengths[member] - centre.strength) * PER_LOG_ODDS;
            ratings[bot] =
                Some(Rating::new(elo, fit.lead_over(member, &centre).1, bounded[member]));
        }
        Some(ratings)
    }

    /// By the bots' own numbers.
    pub fn ratings(&self, fit: &Fit) -> Vec<Option<Rating>> {
        let mut ratings = vec![None; self.bots];
        let groups = groups::groups(self.members.len(), &self.encounters);
        let in_company: usize =
            groups.iter().map(|group| group.bots.len()).filter(|&size| size > 1).sum();
        for group in groups {
            // A few bots that lose every game must not leave the rest of a class without a bound.
            let is_the_field = group.bots.len() > 1 && 2 * group.bots.len() > in_company;
            let bounded = [group.lost_every_game_outside(), group.won_every_game_outside()]
                .map(|is_open| is_the_field || !is_open);
            for member in group.bots {
                ratings[self.members[member]] = Some(rating(fit, member, bounded));
            }
        }
        ratings
    }
}

fn rating(fit: &Fit, member: usize, bounded: [bool; 2]) -> Rating {
    Rating::new(fit.strengths[member] * PER_LOG_ODDS, fit.variance(member), bounded)
}

/// Half of the 95% interval, in Elo, for a variance in log-odds.
pub(super) fn reach(variance: f64) -> f64 {
    Z95 * PER_LOG_ODDS * variance.sqrt()
}

/// Whether `best`, which is the highest of `among` ratings, is above `other` by more than chance.
/// The highest of many is high by luck too, so the doubt is multiplied by the number of pairs (Bonferroni).
pub fn is_clearly_best(best: Rating, other: Rating, among: usize) -> bool {
    let Some((low, high)) = best.low.zip(other.high) else { return false };
    let deviation = (best.elo - low).hypot(high - other.elo) / (reach(1.0) / PER_LOG_ODDS);
    let chance = libm::erfc((best.elo - other.elo) / deviation / std::f64::consts::SQRT_2);
    chance * (among * (among - 1) / 2) as f64 <= 0.05
}
