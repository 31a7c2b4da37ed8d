//! Which of a league's bots are placed.
//! Everything follows from the totals of the games so far.

use super::field::{LeagueField, Role};
use super::ladder::Ladder;
use crate::stats::NotConverged;
use crate::stats::elo::PER_LOG_ODDS;
use crate::stats::rating::fit::{Centre, Fit, Spread};
use crate::stats::rating::groups::linked;
use crate::stats::rating::{Encounter, Field, Rating, reach};

/// Where doubt that no game can remove takes more than this share of the target, the target is out of reach.
const MOST_LASTING_DOUBT: f64 = 0.7;

/// How a current bot stands with the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Wanted,
    Within,
    /// It scores over 80% or under 20% against this bot, its nearest.
    FarFrom(usize),
    /// It is placed among its neighbours, but no game can fix them against the rest of the field.
    AmongNeighbours,
    /// No opponent is left from which it could learn more.
    WithoutOpponents,
}

pub struct Placing<'a> {
    pub(super) league: &'a LeagueField<'a>,
    /// Against the mean, which is what the target is about.
    pub ratings: Vec<Option<Rating>>,
    /// Against the anchor, if there is one and it has a rating.
    pub anchored: Option<Vec<Option<Rating>>>,
    /// `None` for a bot that is not current.
    pub places: Vec<Option<Placement>>,
    /// The bots whose mean the ratings are against, if that is not the whole field.
    pub core: Option<Vec<usize>>,
    pub(super) ladder: Ladder,
    pub(super) needs: Vec<Need>,
}

impl LeagueField<'_> {
    pub fn place(&self) -> Result<Placing<'_>, NotConverged> {
        let field = self.main_field();
        let fit = (!field.members.is_empty()).then(|| field.fit(Spread::Unbiased)).transpose()?;
        let ratings = fit.as_ref().map_or(vec![None; self.roles.len()], |fit| field.ratings(fit));
        let playing = self.roles.iter().filter(|&&role| role != Role::Retired).count();
        let unrated = if playing < 2 { Placement::WithoutOpponents } else { Placement::Wanted };
        let mut placing = Placing {
            league: self,
            places: self
                .roles
                .iter()
                .map(|&role| (role == Role::Current).then_some(unrated))
                .collect(),
            ladder: Ladder::new(self, &ratings),
            ratings,
            anchored: None,
            core: None,
            needs: Vec::new(),
        };
        if let Some(fit) = &fit {
            placing.judge(&field, fit);
            placing.anchored =
                self.anchor.and_then(|(bot, elo)| field.ratings_against(fit, bot, elo));
        }
        Ok(placing)
    }

    /// Of the sets of bots that games link, the one with the most that still play.
    fn main_field(&self) -> Field {
        let played = || self.encounters.iter().copied().filter(|encounter| encounter.games > 0.0);
        let labels = linked(self.roles.len(), played().map(|encounter| encounter.bots));
        let mut playing = vec![0; labels.len()];
        for (&label, &role) in labels.iter().zip(self.roles) {
            playing[label] += usize::from(role != Role::Retired);
        }
        let label = |encounter: &Encounter| labels[encounter.bots[0]];
        let main = played().map(|met| label(&met)).max_by_key(|&label| (playing[label], label));
        Field::new(labels.len(), played().filter(|encounter| Some(label(encounter)) == main))
    }
}

impl Placing<'_> {
    fn judge(&mut self, field: &Field, fit: &Fit) {
        let within = self.league.within;
        let centre_of = |bots: &[usize]| {
            fit.centre_of(&bots.iter().map(|&bot| field.member(bot)).collect::<Vec<_>>())
        };
        let are_adrift = |one: &Centre, other: &Centre| {
            reach(one.variance_from(other)) > MOST_LASTING_DOUBT * within
        };
        let neighbourhoods = self.ladder.neighbourhoods();
        let mut middle = centre_of(&field.members);
        // The rating of a bot that wins every game is a guess, which must not blur everyone else's.
        if let Some(largest) = neighbourhoods.iter().max_by_key(|bots| bots.len())
            && largest.len() > 1
            && are_adrift(&centre_of(largest), &middle)
        {
            middle = centre_of(largest);
            self.core = Some(largest.clone());
            self.measure_from(&middle, field, fit);
        }
        for neighbours in &neighbourhoods {
            let own = centre_of(neighbours);
            let is_adrift = are_adrift(&own, &middle);
            let centre = if is_adrift { &own } else { &middle };
            for &bot in neighbours.iter().filter(|&&bot| self.league.roles[bot] == Role::Current) {
                let (response, variance) = fit.lead_over(field.member(bot), centre);
                let place = if reach(fit.lead_over(field.member(bot), &middle).1) <= within {
                    Placement::Within
                } else if let Some(nearest) = self.ladder.far_from(bot) {
                    Placement::FarFrom(nearest)
                } else if neighbours.len() == 1 {
                    Placement::WithoutOpponents
                } else if reach(variance) <= within {
                    Placement::AmongNeighbours
                } else {
                    let response = by_bot(&response, field, self.ratings.len());
                    self.needs.push(Need { bot, reach: reach(variance), response });
                    Placement::Wanted
                };
                self.places[bot] = Some(place);
            }
        }
    }

    fn measure_from(&mut self, centre: &Centre, field: &Field, fit: &Fit) {
        for (bot, rating) in self.ratings.iter_mut().enumerate() {
            let Some(rating) = rating else { continue };
            let reach = reach(fit.lead_over(field.member(bot), centre).1);
            rating.elo -= centre.strength * PER_LOG_ODDS;
            rating.low = rating.low.map(|_| rating.elo - reach);
            rating.high = rating.high.map(|_| rating.elo + reach);
        }
    }
}

fn by_bot(by_member: &[f64], field: &Field, bots: usize) -> Vec<f64> {
    let mut values = vec![0.0; bots];
    field.members.iter().zip(by_member).for_each(|(&bot, &value)| values[bot] = value);
    values
}

/// A rated bot that is not placed yet.
pub struct Need {
    pub bot: usize,
    /// Half of its interval.
    pub reach: f64,
    /// How its rating moves with each bot's points.
    pub response: Vec<f64>,
}
