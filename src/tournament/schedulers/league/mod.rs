//! A league plays batch after batch until its current bots are placed. Each batch follows from the
//! totals so far, so the games of earlier calls need only be added up.

pub mod conduct;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::stages::{Pair, Planner, Stages};
use super::{Findings, Outlook, Scheduler};
use crate::game::BotId;
use crate::game::record::GameResult;
use crate::results::kinds::Kind;
use crate::results::kinds::league::{Call, League, Line};
use crate::results::standings::{List, Pairings};
use crate::results::store::Manifest;
use crate::stats::league::{self, Place, Role};
use crate::stats::rating::{Encounter, Rating};
use conduct::Conduct;

/// A list of this many openings is taken for endless: a pairing draws few of them twice.
const LONG_LIST: u64 = 50_000;

/// The league as its last whole batch left it.
#[derive(Default)]
pub struct Table {
    pub lines: Vec<Line>,
    /// By bot.
    pub states: Vec<State>,
    /// By bot, shifted to the anchor.
    pub ratings: Vec<Option<Rating>>,
    /// The bots whose mean the intervals are against, if that is not the whole field.
    pub core: Option<Vec<usize>>,
    /// The games that the ratings rest on.
    pub encounters: Vec<Encounter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Current(Place),
    Former,
    Retired,
    /// It forfeited most of its games, so they count for nobody.
    Broken,
    /// It could not be started, and sits out the rest of this call.
    Absent {
        is_current: bool,
    },
}

impl State {
    pub fn is_current(self) -> bool {
        matches!(self, State::Current(_) | State::Absent { is_current: true })
    }

    fn role(self) -> Role {
        match self {
            State::Current(_) => Role::Current,
            State::Former => Role::Former,
            _ => Role::Retired,
        }
    }
}

pub fn scheduler(league: &League, manifest: &Manifest) -> Result<Box<dyn Scheduler>> {
    league.check_against(manifest.bots.len())?;
    let rounds = manifest.settings.rounds;
    // Under another cap, the stored games are not those that would be planned.
    let call = league.call.filter(|call| call.rounds == rounds);
    let call = call.unwrap_or(Call { first_game: u64::MAX, rounds, games: None });
    let planner = Organiser {
        league: league.clone(),
        call,
        pairings: Pairings::new([], List::of(&manifest.settings, LONG_LIST)),
        conduct: vec![Conduct::default(); manifest.bots.len()],
        last_game: 0,
        planned_games: 0,
        table: Arc::default(),
    };
    Ok(Box::new(Stages::new(planner, call.first_game)))
}

struct Organiser {
    league: League,
    call: Call,
    pairings: Pairings,
    conduct: Vec<Conduct>,
    last_game: u64,
    /// In this call.
    planned_games: u64,
    table: Arc<Table>,
}

impl Organiser {
    /// A line's current version is its last that is not broken.
    fn states(&self) -> Vec<State> {
        let mut states = vec![State::Broken; self.conduct.len()];
        for line in &self.league.lines {
            let sound = line.versions.iter().rev().filter(|&&bot| !self.conduct[bot].is_broken());
            for (age, &bot) in sound.enumerate() {
                let is_absent = self.conduct[bot].last_failed_start >= Some(self.call.first_game);
                states[bot] = match age {
                    _ if self.league.retired.contains(&bot) => State::Retired,
                    _ if is_absent => State::Absent { is_current: age == 0 },
                    0 => State::Current(Place::Wanted),
                    _ => State::Former,
                };
            }
        }
        states
    }

    fn pairs_left(&self) -> usize {
        match (self.call.games, self.call.rounds) {
            (Some(_), _) => 0,
            (None, Some(rounds)) => rounds.saturating_sub(self.planned_games / 2) as usize,
            (None, None) => usize::MAX,
        }
    }
}

impl Planner for Organiser {
    fn learn(&mut self, result: &GameResult) -> Result<()> {
        self.last_game = self.last_game.max(result.fixture.number);
        conduct::learn(result, &mut self.conduct, &mut self.pairings);
        Ok(())
    }

    fn counts_stored_games(&self) -> bool {
        self.call.first_game == u64::MAX || self.call.games.is_some()
    }

    fn plans_from(&mut self, stored_games: u64) -> Option<u64> {
        if self.call.first_game == u64::MAX {
            self.call.first_game = self.last_game.next_multiple_of(2) + 1;
            return Some(self.call.first_game);
        }
        self.call.games.take_if(|games| *games != stored_games);
        self.planned_games = self.call.games?;
        Some(self.call.first_game + self.planned_games)
    }

    fn plan(&mut self) -> Result<Vec<Pair>> {
        let mut states = self.states();
        let roles: Vec<Role> = states.iter().map(|state| state.role()).collect();
        let mut encounters = self.pairings.encounters();
        encounters.retain(|met| met.bots.iter().all(|&bot| states[bot] != State::Broken));
        let used_up = self.pairings.iter().filter(|(_, met)| met.has_used_up_its_openings());
        let used_up: BTreeSet<[usize; 2]> =
            used_up.map(|(bots, _)| bots.map(|bot| bot.0)).collect();
        let within = self.league.within;
        let anchor = self.league.anchor.map(|anchor| (anchor.bot.0, anchor.elo));
        let field = league::League {
            anchor,
            roles: &roles,
            encounters: &encounters,
            used_up: &used_up,
            within,
        };
        let placing = field.place()?;
        let batch = placing.next_batch(self.pairs_left());

        for (state, place) in states.iter_mut().zip(&placing.places) {
            *state = place.map_or(*state, State::Current);
        }
        let ratings = placing.anchored.unwrap_or(placing.ratings);
        let lines = self.league.lines.clone();
        self.table = Arc::new(Table { lines, states, ratings, core: placing.core, encounters });

        // Each pair has a round, and so an opening, of its own.
        let first_round = (self.call.first_game + self.planned_games).div_ceil(2);
        self.planned_games += 2 * batch.len() as u64;
        if batch.is_empty() {
            self.call.games = Some(self.planned_games);
        }
        let pair = |(round, bots): (u64, [usize; 2])| Pair { round, bots: bots.map(BotId) };
        Ok((first_round..).zip(batch).map(pair).collect())
    }
}

impl Outlook for Organiser {
    fn may_play(&self, bot: BotId) -> bool {
        self.table.states[bot].role() != Role::Retired
    }

    /// Each was tried when it was entered, and hundreds of old versions would hold up the first game.
    fn needs_trials(&self) -> bool {
        false
    }

    fn kind_to_store(&self) -> Option<Kind> {
        Some(Kind::League(League { call: Some(self.call), ..self.league.clone() }))
    }

    fn findings(&self) -> Findings {
        Findings::League(self.table.clone())
    }
}
