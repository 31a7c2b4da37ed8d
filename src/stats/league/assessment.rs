//! Fits a league's ratings, and decides for each bot whether its rating is precise enough or needs
//! more games. The answer depends only on the totals of the games so far.

use super::input::{LeagueBotStatus, LeagueSchedulingInput};
use super::ladder::RankedBotsAndPairings;
use crate::stats::NotConvergedError;
use crate::stats::elo::ELO_PER_LOG_ODDS;
use crate::stats::rating::fit::{MeanStrength, RatingFit, VarianceMethod};
use crate::stats::rating::groups::connected_component_labels;
use crate::stats::rating::{PairingTotals, Rating, RatingPool, elo_margin_of_error};

/// The limit on how uncertain the rating gap between two groups of bots may be, as a share of the
/// league's target margin of error. More games within the groups cannot reduce that uncertainty, so
/// above this limit the target counts as unreachable across the gap.
const MAX_RELATIVE_RATING_GAP_UNCERTAINTY: f64 = 0.7;

/// The state of a league bot's rating: whether it needs more games, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatingPrecisionStatus {
    /// The bot needs more games to reach the target precision.
    NeedsMoreGames,
    /// The bot's rating is as precise as the target.
    PreciseEnough,
    /// The bot scores over 80% or under 20% even against the nearest-rated bot, whose number this
    /// holds.
    FarFromNearestBot(usize),
    /// The bot's rating is precise compared with the bots of similar strength. Their whole group is
    /// so much stronger or weaker than the rest of the league that more games would not measure the
    /// gap precisely, so the bot needs no more games.
    PreciseOnlyWithinGroup,
    /// No opponent is left against which more games would improve the bot's rating.
    NoUsefulOpponents,
}

/// A league's fitted ratings, with a decision for each bot on whether it needs more games.
pub struct LeagueAssessment<'a> {
    pub(super) league: &'a LeagueSchedulingInput<'a>,
    /// Each bot's rating relative to the mean of the league, indexed by bot number.
    pub ratings: Vec<Option<Rating>>,
    /// Each bot's rating relative to the anchor bot, or `None` unless the league has an anchor that
    /// has been rated.
    pub anchored_ratings: Option<Vec<Option<Rating>>>,
    /// For each bot, whether its rating needs more games. It is `None` for a bot that a newer
    /// version has replaced, or that plays no more games.
    pub statuses: Vec<Option<RatingPrecisionStatus>>,
    /// The bots whose average is defined as 0 Elo in `ratings`, or `None` if the average of all
    /// bots is used.
    pub bots_in_mean: Option<Vec<usize>>,
    pub(super) ladder: RankedBotsAndPairings,
    /// The rated bots that need more games.
    pub(super) imprecise_ratings: Vec<ImpreciseRating>,
}

impl LeagueSchedulingInput<'_> {
    /// Fits the league's ratings, and decides for each current bot whether it needs more games.
    pub fn assess_ratings(&self) -> Result<LeagueAssessment<'_>, NotConvergedError> {
        let field = self.most_active_connected_group();
        let fit =
            (!field.members.is_empty()).then(|| field.fit(VarianceMethod::Unbiased)).transpose()?;
        let ratings = fit.as_ref().map_or(vec![None; self.roles.len()], |fit| field.ratings(fit));
        let playing = self.roles.iter().filter(|&&role| role != LeagueBotStatus::Retired).count();
        let unrated = if playing < 2 {
            RatingPrecisionStatus::NoUsefulOpponents
        } else {
            RatingPrecisionStatus::NeedsMoreGames
        };
        let mut assessment = LeagueAssessment {
            league: self,
            statuses: self
                .roles
                .iter()
                .map(|&role| (role == LeagueBotStatus::Current).then_some(unrated))
                .collect(),
            ladder: RankedBotsAndPairings::new(self, &ratings),
            ratings,
            anchored_ratings: None,
            bots_in_mean: None,
            imprecise_ratings: Vec::new(),
        };
        if let Some(fit) = &fit {
            let middle = assessment.choose_rating_zero_point(&field, fit);
            match self.fit_on_fixed_scale(&field)? {
                Some((fit, level)) => assessment.classify_rating_precision(
                    &field,
                    &fit,
                    &fit.mean_strength_of_bots(&[level]),
                ),
                None => assessment.classify_rating_precision(&field, fit, &middle),
            }
            assessment.anchored_ratings =
                self.anchor.and_then(|(bot, elo)| field.anchored_ratings(fit, bot, elo));
        }
        Ok(assessment)
    }

    /// Fits the ratings with the built-in `level:N` bots held at their fixed ratings. Returns the
    /// fit and the index in `field.members` of one bot with a fixed rating, or `None` if `field`
    /// has no such bot.
    fn fit_on_fixed_scale(
        &self,
        field: &RatingPool,
    ) -> Result<Option<(RatingFit, usize)>, NotConvergedError> {
        let strength = |&bot: &usize| Some((*self.fixed_ratings.get(bot)?)? / ELO_PER_LOG_ODDS);
        let known = Vec::from_iter(field.members.iter().map(strength));
        let Some(level) = known.iter().position(Option::is_some) else { return Ok(None) };
        Ok(Some((
            RatingFit::new(&field.pairing_totals, &known, VarianceMethod::Conservative)?,
            level,
        )))
    }

    /// Returns the connected group of bots that has the most active members.
    fn most_active_connected_group(&self) -> RatingPool {
        let played = || self.pairing_totals.iter().copied().filter(|totals| totals.games > 0.0);
        let labels =
            connected_component_labels(self.roles.len(), played().map(|totals| totals.bots));
        let mut playing = vec![0; labels.len()];
        for (&label, &role) in labels.iter().zip(self.roles) {
            playing[label] += usize::from(role != LeagueBotStatus::Retired);
        }
        let label = |totals: &PairingTotals| labels[totals.bots[0]];
        let main = played().map(|met| label(&met)).max_by_key(|&label| (playing[label], label));
        RatingPool::new(labels.len(), played().filter(|totals| Some(label(totals)) == main))
    }
}

impl LeagueAssessment<'_> {
    /// Chooses the average strength that counts as 0 Elo, and returns it. That is normally the
    /// average of all bots. If bots far stronger or weaker than the rest make that average too
    /// uncertain, the average of the largest group of closely matched bots is used, and all ratings
    /// are shifted to match.
    fn choose_rating_zero_point(&mut self, field: &RatingPool, fit: &RatingFit) -> MeanStrength {
        let middle = mean_strength_of_bots(&field.members, field, fit);
        let largest = self.ladder.connected_groups().into_iter().max_by_key(Vec::len);
        let Some(largest) = largest.filter(|bots| bots.len() > 1) else { return middle };
        let core = mean_strength_of_bots(&largest, field, fit);
        // The average of all bots (`middle`) is used unless it is too uncertain. That happens when,
        // for example, one bot wins every game, so that its rating is only a guess. Measuring from
        // such an average would widen every other bot's confidence interval.
        if !self.is_strength_gap_too_uncertain(&core, &middle) {
            return middle;
        }
        self.bots_in_mean = Some(largest);
        self.recentre_ratings(&core, field, fit);
        core
    }

    /// Returns whether the difference between two groups' mean strengths is so uncertain that the
    /// target precision cannot be reached across it.
    fn is_strength_gap_too_uncertain(&self, one: &MeanStrength, other: &MeanStrength) -> bool {
        elo_margin_of_error(one.variance_of_difference(other))
            > MAX_RELATIVE_RATING_GAP_UNCERTAINTY * self.league.target_elo_margin
    }

    /// Decides for each bot that is neither retired nor replaced by a newer version whether its
    /// rating, measured from the mean strength `middle`, is as precise as the target. Lists the
    /// bots that need more games.
    fn classify_rating_precision(
        &mut self,
        field: &RatingPool,
        fit: &RatingFit,
        middle: &MeanStrength,
    ) {
        let within = self.league.target_elo_margin;
        let is_level =
            |&bot: &usize| self.league.fixed_ratings.get(bot).is_some_and(Option::is_some);
        for neighbours in &self.ladder.connected_groups() {
            let own = mean_strength_of_bots(neighbours, field, fit);
            let is_gap_uncertain = !neighbours.iter().any(is_level)
                && self.is_strength_gap_too_uncertain(&own, middle);
            let centre = if is_gap_uncertain { &own } else { middle };
            for &bot in
                neighbours.iter().filter(|&&bot| self.league.roles[bot] == LeagueBotStatus::Current)
            {
                let (response, variance) =
                    fit.relative_strength_gradient_and_variance(field.member_index(bot), centre);
                let place = if elo_margin_of_error(
                    fit.relative_strength_gradient_and_variance(field.member_index(bot), middle).1,
                ) <= within
                {
                    RatingPrecisionStatus::PreciseEnough
                } else if let Some(nearest) = self.ladder.nearest_bot_if_isolated(bot) {
                    RatingPrecisionStatus::FarFromNearestBot(nearest)
                } else if neighbours.len() == 1 {
                    RatingPrecisionStatus::NoUsefulOpponents
                } else if elo_margin_of_error(variance) <= within {
                    RatingPrecisionStatus::PreciseOnlyWithinGroup
                } else {
                    let gradient = reindex_by_bot_number(&response, field, self.ratings.len());
                    self.imprecise_ratings.push(ImpreciseRating {
                        bot,
                        elo_margin: elo_margin_of_error(variance),
                        gradient,
                    });
                    RatingPrecisionStatus::NeedsMoreGames
                };
                self.statuses[bot] = Some(place);
            }
        }
    }

    /// Shifts all ratings so that `centre` is their zero, and recomputes their confidence intervals
    /// relative to it.
    fn recentre_ratings(&mut self, centre: &MeanStrength, field: &RatingPool, fit: &RatingFit) {
        for (bot, rating) in self.ratings.iter_mut().enumerate() {
            let Some(rating) = rating else { continue };
            let margin = elo_margin_of_error(
                fit.relative_strength_gradient_and_variance(field.member_index(bot), centre).1,
            );
            rating.elo -= centre.strength * ELO_PER_LOG_ODDS;
            rating.low = rating.low.map(|_| rating.elo - margin);
            rating.high = rating.high.map(|_| rating.elo + margin);
        }
    }
}

fn mean_strength_of_bots(bots: &[usize], field: &RatingPool, fit: &RatingFit) -> MeanStrength {
    fit.mean_strength_of_bots(&Vec::from_iter(bots.iter().map(|&bot| field.member_index(bot))))
}

/// Converts a list that is indexed like `field.members` to a list that is indexed by bot number.
/// Bots without games get 0.
fn reindex_by_bot_number(by_member: &[f64], field: &RatingPool, bots: usize) -> Vec<f64> {
    let mut values = vec![0.0; bots];
    field.members.iter().zip(by_member).for_each(|(&bot, &value)| values[bot] = value);
    values
}

/// A rated bot whose rating is not yet as precise as the league's target.
pub struct ImpreciseRating {
    pub bot: usize,
    /// The margin of error of the bot's rating, in Elo: half the width of its 95% confidence
    /// interval.
    pub elo_margin: f64,
    /// How much the bot's rating changes when each bot scores one more point, indexed by bot
    /// number.
    pub gradient: Vec<f64>,
}
