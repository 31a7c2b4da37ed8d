//! Plans a league's games in batches, until every current bot's rating is precise enough. Each
//! batch depends only on the totals so far, so the games of earlier commands are just added up, and
//! are not planned again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::settings::{LeagueInvocation, LeagueSettings};
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::results::failure_counts::{self, FailureCounts};
use crate::results::standings::scale::fixed_rating_of_each_bot;
use crate::results::standings::{OpeningCoverage, PairingTallies};
use crate::runner::{GamePair, StagePairingPlanner, StagedScheduler, StoredGamesReader};
use crate::session::kind::serialize_run_kind_settings;
use crate::stats::league::{self, LeagueBotStatus, RatingPrecisionStatus};
use crate::stats::rating::{PairingTotals, Rating};
use crate::store::Manifest;
use crate::store::settings::RunKindSettings;

/// A stand-in for a league's number of rounds, which has no limit. The rating statistics need a
/// number in order to decide whether two bots may play the same opening twice. If there are at
/// least this many random openings, repeats are rare enough to be ignored.
const ROUNDS_ASSUMED_FOR_OPENING_REUSE: u64 = 50_000;

/// A league's ratings and the status of each version, as of the last complete batch of games.
#[derive(Default)]
pub struct LeagueState {
    pub league: LeagueSettings,
    /// The status of each version, indexed by bot id.
    pub statuses: Vec<VersionStatus>,
    /// The number of superseded versions that still need games before their rating is precise
    /// enough.
    pub old_versions_needing_games: usize,
    /// The rating of each version, indexed by bot id. If the league has an anchor, the ratings are
    /// shifted to match it.
    pub ratings: Vec<Option<Rating>>,
    /// The ids of the bots whose average rating is the zero point for the ratings' confidence
    /// intervals, or `None` if the average of all bots is used. Bots are left out if their rating
    /// gap to the rest is too uncertain.
    pub reference_bots: Option<Vec<usize>>,
    /// The head-to-head results from which the ratings were computed.
    pub totals: Vec<PairingTotals>,
}

/// The status of one version of a bot in a league.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionStatus {
    /// The version is the bot's newest working one. The value says whether its rating needs more
    /// games.
    Current(RatingPrecisionStatus),
    /// A newer version of the same bot has replaced this version.
    Superseded,
    /// The user has stopped the version from playing, with `--retire`.
    Retired,
    /// The version forfeited most of its games, so its games do not count in any rating.
    MostlyForfeits,
    /// The version could not be started, so it plays no more games until the next `referee league`
    /// command.
    CannotStart { is_current: bool },
}

impl VersionStatus {
    /// Returns whether this is its bot's current version, even if it failed to start.
    pub fn is_current(self) -> bool {
        matches!(self, VersionStatus::Current(_) | VersionStatus::CannotStart { is_current: true })
    }

    /// Returns whether the scheduler treats a bot version with this status as one to rate, as an
    /// opponent for rating others, or as retired.
    fn status_for_scheduler(self) -> LeagueBotStatus {
        match self {
            VersionStatus::Current(_) => LeagueBotStatus::Current,
            VersionStatus::Superseded => LeagueBotStatus::EarlierVersion,
            VersionStatus::Retired
            | VersionStatus::MostlyForfeits
            | VersionStatus::CannotStart { .. } => LeagueBotStatus::Retired,
        }
    }
}

/// Builds a league's scheduler from its stored games. Games of earlier commands are added to the
/// totals, and those of an unfinished command are replayed to the planner.
pub fn build_scheduler(
    league: LeagueSettings,
    manifest: &Manifest,
    history: StoredGamesReader,
) -> Result<StagedScheduler<LeaguePlanner>> {
    league.check_bot_ids(manifest.bots.len())?;
    let rounds = manifest.settings.rounds;
    let mut pairings = PairingTallies::new(
        [],
        OpeningCoverage::from_settings(&manifest.settings, ROUNDS_ASSUMED_FOR_OPENING_REUSE),
    );
    let mut failure_counts = vec![FailureCounts::default(); manifest.bots.len()];
    // The previous `referee league` command's plan of games is resumed only if this command has the
    // same `--rounds` limit, because another limit would give a different plan.
    let stored_call = league.call.filter(|call| call.rounds == rounds);
    let mut last_game = 0;
    let mut games_of_call = BTreeMap::new();
    history.read(|record| {
        let number = record.fixture.number;
        last_game = last_game.max(number);
        if stored_call.is_some_and(|call| number >= call.first_game) {
            games_of_call.insert(number, record.result());
        } else {
            failure_counts::record_game_result(
                &record.result(),
                &mut failure_counts,
                &mut pairings,
            );
        }
        Ok(())
    })?;
    let first_game = last_game.next_multiple_of(2) + 1;
    let mut invocation = stored_call.unwrap_or(LeagueInvocation {
        first_game,
        rounds,
        games: None,
        aims_at_the_scale: true,
    });
    // `invocation.games` is set if the previous `referee league` command finished, and its results
    // can then just be added to the totals. If `games.csv` does not hold that many of its games,
    // the field is cleared, so that the command counts as unfinished and its games are planned
    // again.
    invocation.games.take_if(|games| *games != games_of_call.len() as u64);
    if invocation.games.is_some() {
        let games = std::mem::take(&mut games_of_call);
        games.values().for_each(|result| {
            failure_counts::record_game_result(result, &mut failure_counts, &mut pairings)
        });
    }
    let planned_games = invocation.games.unwrap_or(0);
    let has_checkpoints = manifest.bots.iter().any(|bot| bot.checkpoint.is_some());
    let planner = LeaguePlanner {
        has_checkpoints,
        known_ratings: if invocation.aims_at_the_scale {
            fixed_rating_of_each_bot(manifest)
        } else {
            Vec::new()
        },
        league,
        invocation,
        pairings,
        failures_by_bot: failure_counts,
        planned_games,
        state: Arc::default(),
    };
    let mut stages = StagedScheduler::new(planner, invocation.first_game + planned_games)?;
    games_of_call.into_values().try_for_each(|result| stages.add_result(result))?;
    Ok(stages)
}

/// The planner of a league, which chooses the games that make the ratings more precise.
pub struct LeaguePlanner {
    league: LeagueSettings,
    has_checkpoints: bool,
    /// The fixed rating of each built-in bot that defines the rating scale, indexed by bot id.
    known_ratings: Vec<Option<f64>>,
    /// The `referee league` command whose games are being planned.
    invocation: LeagueInvocation,
    pairings: PairingTallies,
    /// Each version's forfeits and failures to start, indexed by bot id.
    failures_by_bot: Vec<FailureCounts>,

    /// The number of games that have been planned for the current `referee league` command.
    planned_games: u64,
    pub state: Arc<LeagueState>,
}

impl LeaguePlanner {
    /// Returns the status of every version, indexed by bot id. A bot's current version is its
    /// latest version that is not broken.
    fn version_statuses(&self) -> Vec<VersionStatus> {
        let mut statuses = vec![VersionStatus::MostlyForfeits; self.failures_by_bot.len()];
        for line in &self.league.lines {
            let sound = line
                .versions
                .iter()
                .rev()
                .filter(|&&bot| !self.failures_by_bot[bot].is_bot_broken());
            for (age, &bot) in sound.enumerate() {
                let is_absent =
                    self.failures_by_bot[bot].last_failed_start >= Some(self.invocation.first_game);
                statuses[bot] = match age {
                    _ if self.league.retired.contains(&bot) => VersionStatus::Retired,
                    _ if is_absent => VersionStatus::CannotStart { is_current: age == 0 },
                    0 => VersionStatus::Current(RatingPrecisionStatus::NeedsMoreGames),
                    _ => VersionStatus::Superseded,
                };
            }
        }
        statuses
    }

    /// Returns how many more pairs of games the current command may plan.
    fn game_pairs_left_to_plan(&self) -> usize {
        match (self.invocation.games, self.invocation.rounds) {
            (Some(_), _) => 0,
            (None, Some(rounds)) => rounds.saturating_sub(self.planned_games / 2) as usize,
            (None, None) => usize::MAX,
        }
    }
}

impl StagePairingPlanner for LeaguePlanner {
    fn record_result(&mut self, result: &GameResult) {
        failure_counts::record_game_result(result, &mut self.failures_by_bot, &mut self.pairings);
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        let mut statuses = self.version_statuses();
        let role = |(bot, status): (usize, &VersionStatus)| match status.status_for_scheduler() {
            LeagueBotStatus::EarlierVersion if self.league.to_place.contains(&BotId(bot)) => {
                LeagueBotStatus::Current
            }
            role => role,
        };
        let roles: Vec<LeagueBotStatus> = statuses.iter().enumerate().map(role).collect();
        let mut totals = self.pairings.totals_for_elo_fit();
        totals.retain(|met| {
            met.bots.iter().all(|&bot| statuses[bot] != VersionStatus::MostlyForfeits)
        });
        let used_up = self.pairings.iter().filter(|(_, met)| met.has_used_up_its_openings());
        let used_up: BTreeSet<[usize; 2]> =
            used_up.map(|(bots, _)| bots.map(|bot| bot.0)).collect();
        let target_elo_margin = self.league.within;
        let anchor = self.league.anchor.map(|anchor| (anchor.bot.0, anchor.elo));
        let field = league::LeagueSchedulingInput {
            anchor,
            fixed_ratings: &self.known_ratings,
            starts_are_slow: self.has_checkpoints,
            roles: &roles,
            pairing_totals: &totals,
            exhausted_pairings: &used_up,
            target_elo_margin,
        };
        let assessment = field.assess_ratings()?;
        let batch = assessment.next_batch(self.game_pairs_left_to_plan());

        let mut old_versions_needing_games = 0;
        for (state, place) in statuses.iter_mut().zip(&assessment.statuses) {
            match state {
                VersionStatus::Superseded => {
                    old_versions_needing_games +=
                        usize::from(*place == Some(RatingPrecisionStatus::NeedsMoreGames))
                }
                _ => *state = place.map_or(*state, VersionStatus::Current),
            }
        }
        let ratings = assessment.anchored_ratings.unwrap_or(assessment.ratings);
        self.state = Arc::new(LeagueState {
            league: self.league.clone(),
            statuses,
            old_versions_needing_games,
            ratings,
            reference_bots: assessment.bots_in_mean,
            totals,
        });

        // Each pair of games gets its own round number, and therefore its own opening.
        let first_round = (self.invocation.first_game + self.planned_games).div_ceil(2);
        self.planned_games += 2 * batch.len() as u64;
        if batch.is_empty() {
            self.invocation.games = Some(self.planned_games);
        }
        let pair = |(round, bots): (u64, [usize; 2])| GamePair::new(round, bots.map(BotId));
        Ok((first_round..).zip(batch).map(pair).collect())
    }

    fn may_bot_still_play(&self, bot: BotId) -> bool {
        self.state.statuses[bot].status_for_scheduler() != LeagueBotStatus::Retired
    }

    fn settings_to_save(&self) -> Option<RunKindSettings> {
        serialize_run_kind_settings(&LeagueSettings {
            call: Some(self.invocation),
            ..self.league.clone()
        })
        .ok()
    }
}
