//! Plans a Swiss tournament, in which each stage pairs every bot with an opponent that has about
//! the same points.

use anyhow::Result;

use super::lookahead::NoRematchPlan;
use super::matches::{Bye, ContestResults, ContestStanding, MatchDecidingFactor, MatchHistory};
use super::swiss_pairing::{SwissCompetitor, pair_competitors_for_stage};
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::runner::{GamePair, StagePairingPlanner};

/// The planner of a Swiss tournament, which chooses its games and ranks its bots.
pub struct SwissPlanner {
    matches: MatchHistory,
    lookahead: Option<NoRematchPlan>,
}

impl SwissPlanner {
    pub fn new(matches: MatchHistory) -> SwissPlanner {
        let contest = &matches.contest;
        let lookahead = NoRematchPlan::new(contest.seeding.len(), contest.stage_count())
            .filter(|_| contest.looks_ahead);
        SwissPlanner { matches, lookahead }
    }

    /// Returns the matches and the standings so far. Bots are ranked by points, then by Buchholz
    /// score, then by discs, then by seeding.
    pub fn results(&self) -> ContestResults {
        self.matches.results(self.standings())
    }

    fn standings(&self) -> Vec<ContestStanding> {
        let matches = &self.matches;
        let mut places = matches.unranked_standings();
        let decided = || matches.all_matches.iter().filter(|played| played.decided_by.is_some());
        for played in decided() {
            played.bots.iter().for_each(|&bot| places[bot].points += played.swiss_points_of(bot));
        }
        // A bye earns its point only after the other matches of its stage are over.
        let is_stage_over = matches.undecided_matches().next().is_none();
        for bye in matches.byes.iter().filter(|bye| bye.stage < matches.stage || is_stage_over) {
            places[bye.bot].points += 1.0;
            // Total discs break ties in the standings, so a bot with a bye is credited with half of
            // the board's discs for each game that a match would have had.
            places[bye.bot].discs += matches.pairs_per_match * matches.board_squares;
        }
        let mut buchholz = vec![0.0; places.len()];
        for [one, other] in decided().map(|played| played.bots) {
            buchholz[one] += places[other].points;
            buchholz[other] += places[one].points;
        }
        places.sort_by(|a, b| {
            let by_points = b
                .points
                .total_cmp(&a.points)
                .then(f64::total_cmp(&buchholz[b.bot], &buchholz[a.bot]));
            by_points.then(b.discs.cmp(&a.discs)).then(a.seed.cmp(&b.seed))
        });
        let ranked = |(rank, place): (usize, ContestStanding)| ContestStanding {
            rank,
            buchholz: Some(buchholz[place.bot]),
            ..place
        };
        (1..).zip(places).map(ranked).collect()
    }
}

impl StagePairingPlanner for SwissPlanner {
    fn record_result(&mut self, result: &GameResult) {
        if let Some(played) = self.matches.add_result(result) {
            played.decided_by = Some(MatchDecidingFactor::Games);
            played.winner = played.bot_with_larger_total(played.half_points);
        }
    }

    fn game_pairs_for_next_stage(&mut self) -> Result<Vec<GamePair>> {
        if self.matches.stage == self.matches.contest.stage_count() {
            return Ok(Vec::new());
        }
        let places = self.standings();
        let SwissPlanner { matches, lookahead } = self;
        let competitors = places.iter().map(|place| SwissCompetitor {
            bot: place.bot,
            points: place.points,
            byes: matches.byes.iter().filter(|bye| bye.bot == place.bot).count(),
        });
        let competitors = Vec::from_iter(competitors);
        let avoiding = |unwanted: Option<[BotId; 2]>| {
            let is_unwanted = |bots: [BotId; 2]| {
                unwanted.is_some_and(|it| bots.iter().all(|bot| it.contains(bot)))
            };
            pair_competitors_for_stage(competitors.clone(), &|bots| {
                matches.have_met(bots) || is_unwanted(bots)
            })
        };
        let mut pairings = avoiding(None);
        if let Some(lookahead) = lookahead.as_mut().filter(|it| !it.is_exhausted())
            && !lookahead.try_accept_pairings(&pairings)
        {
            // The preferred pairings were rejected because they could force a rematch, so
            // alternatives are tried that each avoid one of their matches. The lowest-ranked match
            // is given up first, because the matches at the top matter most.
            let mut others = pairings.matches.iter().rev().map(|&bots| avoiding(Some(bots)));
            let order = Vec::from_iter(places.iter().map(|place| place.bot));
            pairings = others
                .find(|other| lookahead.try_accept_pairings(other))
                .unwrap_or_else(|| lookahead.take_closest_ranked_pairings(&order));
        }
        let first_round = u64::from(matches.stage) * matches.pairs_per_match + 1;
        matches.stage += 1;
        matches.byes.extend(pairings.bye.map(|bot| Bye { stage: matches.stage, bot }));
        Ok(pairings
            .matches
            .into_iter()
            .flat_map(|bots| matches.start_match(bots, first_round))
            .collect())
    }

    fn planned_game_count(&self) -> Option<u64> {
        let MatchHistory { contest, pairs_per_match, .. } = &self.matches;
        Some(
            u64::from(contest.stage_count())
                * (contest.seeding.len() as u64 / 2)
                * 2
                * pairs_per_match,
        )
    }
}
