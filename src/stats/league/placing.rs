//! Fits a league's ratings, and decides for each bot whether its rating is precise enough or needs
//! more games. The answer depends only on the totals of the games so far.

use super::field::{LeagueField, Role};
use super::ladder::Ladder;
use crate::stats::NotConverged;
use crate::stats::elo::PER_LOG_ODDS;
use crate::stats::rating::fit::{Centre, Fit, Spread};
use crate::stats::rating::groups::linked;
use crate::stats::rating::{Encounter, Field, Rating, reach};

/// The largest share of the target margin of error that may be taken up by uncertainty that no game
/// can remove. Above this share, the target counts as unreachable.
const MOST_LASTING_DOUBT: f64 = 0.7;

/// The state of a league bot's rating: whether it needs more games, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The bot needs more games to reach the target precision.
    Wanted,
    /// The bot's rating is as precise as the target.
    Within,
    /// The bot scores over 80% or under 20% even against the nearest-rated bot, whose number this
    /// holds.
    FarFrom(usize),
    /// The bot's rating is precise relative to the bots near it, but no game can make that group's
    /// rating precise relative to the rest of the league.
    AmongNeighbours,
    /// No opponent is left against which more games would improve the bot's rating.
    WithoutOpponents,
}

/// A league's fitted ratings, with a decision for each bot on whether it needs more games.
pub struct Placing<'a> {
    pub(super) league: &'a LeagueField<'a>,
    /// Each bot's rating relative to the mean of the league, indexed by bot number.
    pub ratings: Vec<Option<Rating>>,
    /// Each bot's rating relative to the anchor bot, or `None` unless the league has an anchor that
    /// has been rated.
    pub anchored: Option<Vec<Option<Rating>>>,
    /// For each bot, whether its rating needs more games. It is `None` for a former or retired bot.
    pub places: Vec<Option<Placement>>,
    /// The bots whose mean rating is the zero of `ratings`, or `None` if the zero is the mean of
    /// all bots.
    pub core: Option<Vec<usize>>,
    pub(super) ladder: Ladder,
    /// The rated bots that need more games.
    pub(super) needs: Vec<Need>,
}

impl LeagueField<'_> {
    /// Fits the league's ratings, and decides for each current bot whether it needs more games.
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

    /// Fits the ratings with the built-in levels held at their fixed ratings, as the standings do.
    /// Returns the fit and the member index of one level, or `None` if no level has played in
    /// `field`.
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
    /// Returns the mean strength that the ratings are measured from. Bots whose gap to the largest
    /// group is too uncertain are left out of the mean, and the ratings are then shifted to match.
    fn find_middle(&mut self, field: &Field, fit: &Fit) -> Centre {
        let middle = centre_of(&field.members, field, fit);
        let largest = self.ladder.neighbourhoods().into_iter().max_by_key(Vec::len);
        let Some(largest) = largest.filter(|bots| bots.len() > 1) else { return middle };
        let core = centre_of(&largest, field, fit);
        // The rating of a bot that wins every game is only a guess, and must not widen the other
        // bots' intervals by being part of the mean.
        if !self.are_adrift(&core, &middle) {
            return middle;
        }
        self.core = Some(largest);
        self.measure_from(&core, field, fit);
        core
    }

    /// Returns whether the difference between two groups' mean strengths is so uncertain that the
    /// target precision cannot be reached across it.
    fn are_adrift(&self, one: &Centre, other: &Centre) -> bool {
        reach(one.variance_from(other)) > MOST_LASTING_DOUBT * self.league.within
    }

    /// Decides for each current bot whether its rating, measured from the mean strength `middle`,
    /// is as precise as the target. Lists the bots that need more games.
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

    /// Shifts all ratings so that `centre` is their zero, and recomputes their confidence intervals
    /// relative to it.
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

/// Converts a list that is indexed like `field.members` to a list that is indexed by bot number.
/// Bots without games get 0.
fn by_bot(by_member: &[f64], field: &Field, bots: usize) -> Vec<f64> {
    let mut values = vec![0.0; bots];
    field.members.iter().zip(by_member).for_each(|(&bot, &value)| values[bot] = value);
    values
}

/// A rated bot whose rating is not yet as precise as the league's target.
pub struct Need {
    pub bot: usize,
    /// The margin of error of the bot's rating, in Elo: half the width of its 95% confidence
    /// interval.
    pub reach: f64,
    /// How much the bot's rating changes when each bot scores one more point, indexed by bot
    /// number.
    pub response: Vec<f64>,
}
