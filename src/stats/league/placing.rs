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
    /// By bot, against the mean of the field.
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
            let middle = placing.find_middle(&field, fit);
            match self.fit_to_the_scale(&field)? {
                Some((fit, level)) => placing.judge(&field, &fit, &fit.centre_of(&[level])),
                None => placing.judge(&field, fit, &middle),
            }
            placing.anchored =
                self.anchor.and_then(|(bot, elo)| field.ratings_against(fit, bot, elo));
        }
        Ok(placing)
    }

    /// Fits the ratings with the levels held at theirs, as the standings do. Returns that fit and one
    /// of the levels, or `None` if no level has played in `field`.
    fn fit_to_the_scale(&self, field: &Field) -> Result<Option<(Fit, usize)>, NotConverged> {
        let strength = |&bot: &usize| Some((*self.known_ratings.get(bot)?)? / PER_LOG_ODDS);
        let known = Vec::from_iter(field.members.iter().map(strength));
        let Some(level) = known.iter().position(Option::is_some) else { return Ok(None) };
        Ok(Some((Fit::new(&field.encounters, &known, Spread::Cautious)?, level)))
    }

    /// Returns the connected group of bots that has the most active members.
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
    /// Returns the mean that the ratings are against. It leaves out bots whose gap to the rest is too uncertain.
    fn find_middle(&mut self, field: &Field, fit: &Fit) -> Centre {
        let middle = centre_of(&field.members, field, fit);
        let largest = self.ladder.neighbourhoods().into_iter().max_by_key(Vec::len);
        let Some(largest) = largest.filter(|bots| bots.len() > 1) else { return middle };
        let core = centre_of(&largest, field, fit);
        // The rating of a bot that wins every game is a guess, which must not blur everyone else's.
        if !self.are_adrift(&core, &middle) {
            return middle;
        }
        self.core = Some(largest);
        self.measure_from(&core, field, fit);
        core
    }

    /// Whether the gap between two groups is so uncertain that the target is out of reach across it.
    fn are_adrift(&self, one: &Centre, other: &Centre) -> bool {
        reach(one.variance_from(other)) > MOST_LASTING_DOUBT * self.league.within
    }

    /// Says of each current bot whether its rating is within the target, as measured from `middle`.
    fn judge(&mut self, field: &Field, fit: &Fit, middle: &Centre) {
        let within = self.league.within;
        let is_level =
            |&bot: &usize| self.league.known_ratings.get(bot).is_some_and(Option::is_some);
        for neighbours in &self.ladder.neighbourhoods() {
            let own = centre_of(neighbours, field, fit);
            let is_adrift = !neighbours.iter().any(is_level) && self.are_adrift(&own, middle);
            let centre = if is_adrift { &own } else { middle };
            for &bot in neighbours.iter().filter(|&&bot| self.league.roles[bot] == Role::Current) {
                let (response, variance) = fit.lead_over(field.member(bot), centre);
                let place = if reach(fit.lead_over(field.member(bot), middle).1) <= within {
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

fn centre_of(bots: &[usize], field: &Field, fit: &Fit) -> Centre {
    fit.centre_of(&Vec::from_iter(bots.iter().map(|&bot| field.member(bot))))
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
