//! Warns the teacher about goals on the 4x4 board that even perfect play would miss.

use super::settings::GradingSettings;
use crate::base::seed;
use crate::bots::BotProgram;
use crate::engine::builtin::{Builtin, EngineCache};
use crate::game::opening::OpeningBook;
use crate::othello::Color;
use crate::report::format_percent;
use crate::store::Manifest;

/// The maximum number of rounds that are simulated to measure the score of perfect play.
const MAX_SIMULATED_ROUNDS: u64 = 500;
/// The score that perfect play is sure of against any opponent. Each opening is played with both
/// colours, so perfect play takes at least half of the points.
const MIN_PERFECT_PLAY_SCORE: f64 = 0.5;

/// Returns a warning for each goal whose target score is higher than perfect play can be expected
/// to reach. The grading must be on the 4x4 board.
pub fn unreachable_goal_warnings(
    grade: &GradingSettings,
    manifest: &Manifest,
    book: &OpeningBook,
) -> Vec<String> {
    let warnings = grade.goals.iter().filter_map(|goal| {
        let (opponent, target) = (&manifest.bots[goal.opponent], goal.target?.score);
        let (achieves, score) = match opponent.program {
            BotProgram::Builtin(builtin) => {
                ("scores about", perfect_play_score_against(builtin, manifest, book))
            }
            BotProgram::Files(_) | BotProgram::Unusable(_) => {
                ("can guarantee only", MIN_PERFECT_PLAY_SCORE)
            }
        };
        (target > score).then(|| {
            format!(
                "the goal of {goal_score} against {opponent} is too high: even perfect play \
                 {achieves} {perfect_score} on 4x4. A bot plays each opening with both colours, \
                 and one colour often starts in a lost position. Lower the goal, or use --size 6.",
                goal_score = format_percent(Some(target)),
                opponent = opponent.name,
                perfect_score = format_percent(Some(score))
            )
        })
    });
    warnings.collect()
}

/// Returns the score, from 0 to 1, that perfect play gets against `opponent` on the grading's
/// openings.
fn perfect_play_score_against(opponent: Builtin, manifest: &Manifest, book: &OpeningBook) -> f64 {
    let rounds = manifest.settings.rounds.unwrap_or(MAX_SIMULATED_ROUNDS).min(MAX_SIMULATED_ROUNDS);
    let mut players = [Builtin::Perfect, opponent].map(|builtin| (builtin, EngineCache::default()));
    let mut points = 0.0;
    for (round, own) in (1..=rounds).flat_map(|round| Color::BOTH.map(|color| (round, color))) {
        let mut game = *book.opening_for_round(round);
        while let Some(mover) = game.to_move() {
            let (builtin, memory) = &mut players[usize::from(mover != own)];
            let seed = seed::seed_for_move(manifest.settings.seed, round, game.moves().len());
            game.play(builtin.choose_move(game.position(), seed, memory))
                .expect("a built-in's move is legal");
        }
        points += game.position().leader().map_or(0.5, |leader| f64::from(leader == own));
    }
    points / (2 * rounds) as f64
}
