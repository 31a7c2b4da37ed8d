//! Tracks how much thinking time each player has left during a game.

use std::time::Duration;

use crate::base::time_limit::TimeControl;
use crate::othello::{ByColor, Game};
use crate::protocol::ClockReading;
use crate::protocol::wire::Turn;

/// One player's clock, which holds the thinking time that the player has left in a game.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The longest time that the next move may take.
    pub left: Duration,
    /// How far the clock is below zero. Increments pay off this debt before they add to `left`.
    overdrawn: Duration,
    /// The time that is added to the clock after each move. `None` if the game has a time limit for
    /// each move instead of a clock.
    pub increment: Option<Duration>,
}

impl Clock {
    pub fn new(control: TimeControl) -> Clock {
        let (left, increment) = match control {
            TimeControl::MoveTime(limit) => (limit.0, None),
            TimeControl::Tc(time) => (time.base, Some(time.increment)),
        };
        Clock { left, overdrawn: Duration::ZERO, increment }
    }

    /// Returns the time that the bot can spend on each remaining move without running out.
    fn time_budget_per_move(&self, empties: u8) -> Duration {
        let own_moves_left = u32::from(empties).div_ceil(2);
        self.increment.map_or(self.left, |increment| {
            (self.left / (own_moves_left + 2) + increment).min(self.left / 2)
        })
    }

    /// Takes the time of a move off the clock, and adds the increment.
    #[inline]
    pub fn deduct_move_time(&mut self, used: Duration) {
        if let Some(increment) = self.increment {
            let credit = self.left + increment;
            let debit = self.overdrawn + used;
            self.left = credit.saturating_sub(debit);
            self.overdrawn = debit.saturating_sub(credit);
        }
    }
}

/// Builds the move request (`Turn`) for the side to move, with the time left on both clocks.
pub fn build_move_request<'a>(
    game_number: u64,
    game: &'a Game,
    clocks: &ByColor<Clock>,
    seed: u32,
) -> Turn<'a> {
    let own = clocks[game.position().turn()];
    let other = clocks[!game.position().turn()];
    let ms = |time: Duration| time.as_millis() as u64;
    let clock = own.increment.map(|increment| ClockReading {
        left_ms: ms(own.left),
        increment_ms: ms(increment),
        opponent_ms: ms(other.left),
    });
    let time_budget = own.time_budget_per_move(game.position().empties());
    Turn {
        game_number,
        game,
        time_budget,
        time_limit: own.left,
        clock_deficit: own.overdrawn,
        clock,
        seed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_runs_down_and_gains_its_increment() {
        let mut clock = Clock::new(TimeControl::Tc("10+0.1".parse().unwrap()));
        clock.deduct_move_time(Duration::from_secs(3));
        assert_eq!(clock.left, Duration::from_millis(7100));
    }

    #[test]
    fn an_overdraft_adds_up_and_is_paid_from_increments() {
        let ms = Duration::from_millis;
        let mut clock = Clock::new(TimeControl::Tc("0.1+0.01".parse().unwrap()));
        for (used, left, overdrawn) in
            [(130, 0, 20), (25, 0, 35), (0, 0, 25), (0, 0, 15), (0, 0, 5), (1, 4, 0)]
        {
            clock.deduct_move_time(ms(used));
            assert_eq!((clock.left, clock.overdrawn), (ms(left), ms(overdrawn)));
        }
    }

    #[test]
    fn spending_the_safe_share_on_every_move_never_runs_out() {
        for control in ["1", "1+0.01", "0.1+5"] {
            let mut clock = Clock::new(TimeControl::Tc(control.parse().unwrap()));
            for empties in (1..=60).rev() {
                let share = clock.time_budget_per_move(empties);
                assert!(!share.is_zero() && share < clock.left, "{control} with {empties} empty");
                clock.deduct_move_time(share);
            }
        }
    }
}
