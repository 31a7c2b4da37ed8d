//! Schedules the games that each student's bot has yet to play against each goal's opponent.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

use super::marks::ClassMarks;
use super::scores::{RequiredGame, ResultsByStudentBot};
use super::settings::GradingSettings;
use crate::base::number_set::SparseBitSet;
use crate::game::record::GameRecord;
use crate::game::{BotId, ScheduledGame};
use crate::othello::ByColor;
use crate::results::standings::OpeningCoverage;
use crate::runner::{NextGame, Scheduler, StoredGamesReader};
use crate::store::{Manifest, Run};

/// The most times that one `referee grade` command plays a game that cannot be scored because of a
/// problem with the machine, such as a bot that cannot be started. The next command tries the game
/// again.
const MAX_ATTEMPTS_PER_GAME: u8 = 3;

/// The scheduler of a grading. It also keeps the scores from which the marks are computed.
pub struct GradingScheduler {
    is_anonymous: bool,
    grade: GradingSettings,
    scores: ResultsByStudentBot,
    /// The numbers of the games that are stored or planned.
    used_game_numbers: SparseBitSet,
    next_game_number: u64,
    queued_games: VecDeque<ScheduledGame>,
    games_in_progress: usize,
    /// The games to play again, because a problem with the machine kept them from counting. They
    /// are planned only after all other games have ended, so that their game numbers do not depend
    /// on how many games run at once (`-j`).
    games_to_replay: BTreeSet<RequiredGame>,
    attempts: BTreeMap<RequiredGame, u8>,
    /// The bots with games to play.
    bots_with_games: BTreeSet<BotId>,
}

/// Reads the marks of a stored grading, including the text that an anonymous run keeps private.
pub fn read_marks(run: &Run) -> Result<ClassMarks> {
    let history = StoredGamesReader::new(|tell| run.read_games(|record| tell(&record)).map(drop));
    let grading = GradingScheduler::from_manifest(
        run.manifest.settings.kind.read()?,
        &run.manifest,
        history,
    )?;
    Ok(ClassMarks::new(&grading.grade, &grading.scores))
}

impl GradingScheduler {
    pub fn from_manifest(
        grade: GradingSettings,
        manifest: &Manifest,
        history: StoredGamesReader,
    ) -> Result<GradingScheduler> {
        let rounds = manifest.rules.last_round;
        let openings = OpeningCoverage::from_settings(&manifest.settings, rounds);
        let is_anonymous = manifest.settings.anonymize;
        Ok(GradingScheduler {
            is_anonymous,
            ..GradingScheduler::new(grade, rounds, openings, history)?
        })
    }

    fn new(
        grade: GradingSettings,
        rounds: u64,
        opening_supply: OpeningCoverage,
        history: StoredGamesReader,
    ) -> Result<GradingScheduler> {
        let mut scores = ResultsByStudentBot::new(&grade, rounds, opening_supply);
        let mut used_game_numbers = SparseBitSet::default();
        history.read(|record| {
            used_game_numbers.insert(record.fixture.number);
            scores.add_game(record);
            Ok(())
        })?;
        let required_games: Vec<RequiredGame> =
            scores.unplayed_games().chain(scores.games_to_replay()).collect();
        let mut grading = GradingScheduler {
            is_anonymous: false,
            grade,
            scores,
            used_game_numbers,
            next_game_number: 1,
            queued_games: VecDeque::new(),
            games_in_progress: 0,
            games_to_replay: BTreeSet::new(),
            attempts: BTreeMap::new(),
            bots_with_games: required_games
                .iter()
                .flat_map(|game| [game.bot, game.opponent])
                .collect(),
        };
        grading.queue_games(required_games);
        Ok(grading)
    }

    pub fn marks(&self) -> ClassMarks {
        let whole = ClassMarks::new(&self.grade, &self.scores);
        if !self.is_anonymous {
            return whole;
        }
        ClassMarks {
            with_private_text: Some(whole.into()),
            ..ClassMarks::new(&self.grade.without_private_text(), &self.scores)
        }
    }

    /// Adds `games` to the queue. The games take the lowest unused numbers, so that games that were
    /// lost when the referee was killed get the same numbers again.
    fn queue_games(&mut self, games: impl IntoIterator<Item = RequiredGame>) {
        for game in games {
            while !self.used_game_numbers.insert(self.next_game_number) {
                self.next_game_number += 1;
            }
            self.queued_games.push_back(ScheduledGame {
                number: self.next_game_number,
                round: game.round,
                bots: ByColor::from_own_and_opponent_values(game.color(), game.bot, game.opponent),
                // The seed depends on the round and not on the bot, so every student gets the same
                // seeds.
                seed_key: game.round,
            });
        }
    }
}

impl Scheduler for GradingScheduler {
    fn record_result(&mut self, record: &GameRecord) -> Result<()> {
        let games_to_replay = self.scores.add_game(record);

        self.games_in_progress -= 1;
        if let Some(game) = games_to_replay {
            let tries = self.attempts.entry(game).or_default();
            *tries += 1;
            self.games_to_replay.extend((*tries < MAX_ATTEMPTS_PER_GAME).then_some(game));
        }
        if self.games_in_progress == 0 && self.queued_games.is_empty() {
            let again = std::mem::take(&mut self.games_to_replay);
            self.queue_games(again);
        }
        Ok(())
    }

    fn next_game(&mut self) -> NextGame {
        let Some(fixture) = self.queued_games.pop_front() else {
            return if self.is_done() { NextGame::Done } else { NextGame::Wait };
        };
        self.games_in_progress += 1;
        NextGame::Play(fixture.into())
    }

    fn ready_game_count(&self) -> u64 {
        self.queued_games.len() as u64
    }

    fn is_done(&self) -> bool {
        self.queued_games.is_empty() && self.games_in_progress == 0
    }

    fn planned_game_count(&self) -> Option<u64> {
        Some(self.used_game_numbers.len())
    }

    fn may_bot_still_play(&self, bot: BotId) -> bool {
        self.bots_with_games.contains(&bot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::random_game;
    use crate::bots::submission::{CourseWebsite, Student};
    use crate::game::record::{GameEnding, MoveTimeTotals, Outcome};
    use crate::kinds::grade::marks::{MarkStatus, StudentMark};
    use crate::kinds::grade::settings::{Goal, GoalTarget, StudentGradingRecord};
    use crate::kinds::grade::work_state::SubmissionState;
    use crate::othello::Size;

    const OPPONENT: BotId = BotId(0);
    const STUDENT: BotId = BotId(1);

    fn grading(stored: &[GameRecord]) -> GradingScheduler {
        let entry = StudentGradingRecord {
            has_decided_form: false,
            student: Student::default(),
            system: CourseWebsite::NO_WEBSITE,
            is_late: false,
            notes: Vec::new(),
            work: SubmissionState::Plays(STUDENT),
            upload: String::new(),
            ticket: String::new(),
            decided_points: None,
            comment: String::new(),
            gets_zero_if_unplayed: false,
            own_file_name: None,
        };
        let goal =
            Goal { opponent: OPPONENT, target: Some(GoalTarget { score: 0.5, points: 10.0 }) };
        let grade = GradingSettings {
            goals: vec![goal],
            entries: vec![entry],
            ..GradingSettings::default()
        };
        let history = StoredGamesReader::new(|tell| stored.iter().try_for_each(tell));
        GradingScheduler::new(grade, 3, OpeningCoverage::Sample, history).unwrap()
    }

    /// Plays all of the grading's games and returns their records. `result_of` gives each game's
    /// winner, its ending, and whether the loser was starved of CPU time.
    fn play(
        grading: &mut GradingScheduler,
        result_of: impl Fn(ScheduledGame) -> (BotId, GameEnding, bool),
    ) -> Vec<GameRecord> {
        let mut records = Vec::new();
        while let NextGame::Play(planned) = grading.next_game() {
            let fixture = planned.fixture;
            let (winner, ending, was_cpu_starved) = result_of(fixture);
            let first = fixture.color_of_lower_id_bot();
            let record = GameRecord {
                fixture,
                game: random_game(Size::Six, fixture.number, 0),
                opening_plies: 0,
                outcome: Outcome::Win(if winner == OPPONENT { first } else { !first }),
                ending,
                move_times: ByColor::from_fn(|_| MoveTimeTotals {
                    moves: 1,
                    ..MoveTimeTotals::default()
                }),
                detail: String::new(),
                was_cpu_starved,
            };
            grading.record_result(&record).unwrap();
            records.push(record);
        }
        assert!(grading.is_done());
        records
    }

    fn mark(grading: &GradingScheduler) -> StudentMark {
        ClassMarks::new(&grading.grade, &grading.scores).marks.remove(0)
    }

    #[test]
    fn a_starved_game_is_played_again_and_counts_only_then() {
        let mut first = grading(&[]);
        let games = play(&mut first, |game| match game.number {
            1..=4 => (OPPONENT, GameEnding::Timeout, true),
            _ => (STUDENT, GameEnding::Finished, false),
        });
        let rounds: Vec<u64> = games.iter().map(|game| game.fixture.round).collect();
        assert_eq!(rounds, [1, 1, 2, 2, 3, 3, 1, 1, 2, 2]);
        let reread = grading(&Vec::from_iter(games.into_iter().rev()));
        assert!(reread.is_done());
        for mark in [mark(&first), mark(&reread)] {
            assert_eq!((mark.goals[0].score, mark.forfeits.len()), (Some(1.0), 0));
        }
    }

    #[test]
    fn a_machine_that_stays_busy_leaves_the_mark_open_until_the_next_call() {
        let mut busy = grading(&[]);
        let games = play(&mut busy, |_| (OPPONENT, GameEnding::Timeout, true));
        assert_eq!((games.len(), mark(&busy).status), (18, MarkStatus::Incomplete));
        let mut quiet = grading(&games);
        assert_eq!(play(&mut quiet, |_| (STUDENT, GameEnding::Finished, false)).len(), 6);
        assert_eq!(
            (mark(&quiet).final_points_if_complete(), mark(&quiet).status),
            (Some(10.0), MarkStatus::Ok)
        );
    }

    #[test]
    fn a_bot_that_has_played_loses_nothing_while_it_cannot_be_started() {
        let mut first = grading(&[]);
        let games = play(&mut first, |game| match game.number {
            1..=4 => (STUDENT, GameEnding::Finished, false),
            _ => (OPPONENT, GameEnding::NoStart, false),
        });
        assert_eq!((mark(&first).goals[0].score, mark(&first).forfeits.len()), (Some(1.0), 0));
        let mut mended = grading(&games);
        assert_eq!(play(&mut mended, |_| (OPPONENT, GameEnding::Finished, false)).len(), 2);
        assert_eq!(mark(&mended).goals[0].games.results.0, [2, 0, 4]);
    }

    #[test]
    fn an_opponents_forfeit_earns_nothing_and_the_students_own_is_a_loss() {
        let mut grading = grading(&[]);
        play(&mut grading, |game| match game.number {
            1 | 2 => (STUDENT, GameEnding::Crash, false),
            3 => (STUDENT, GameEnding::Finished, false),
            _ => (OPPONENT, GameEnding::Timeout, false),
        });
        let mark = mark(&grading);
        assert_eq!((mark.goals[0].score, mark.goals[0].games.uncounted_games), (Some(0.25), 2));
        assert_eq!(
            (mark.final_points_if_complete(), mark.forfeits[&GameEnding::Timeout].count),
            (Some(0.0), 3)
        );
    }

    #[test]
    fn a_bot_has_never_played_if_it_crashed_and_finished_no_game() {
        use GameEnding::{Crash, Finished, IllegalMove, Timeout};
        for (first, rest, points) in [
            (Crash, Crash, None),
            (Timeout, Crash, None),
            (Finished, Crash, Some(0.0)),
            (Timeout, Timeout, Some(0.0)),
            (IllegalMove, Timeout, Some(0.0)),
        ] {
            let mut grading = grading(&[]);
            play(&mut grading, |game| {
                (OPPONENT, if game.number == 1 { first } else { rest }, false)
            });
            assert_eq!(mark(&grading).final_points_if_complete(), points, "{first}, then {rest}");
        }
    }

    #[test]
    fn whichever_games_a_kill_loses_come_back_under_their_numbers() {
        let wins = |_| (STUDENT, GameEnding::Finished, false);
        let whole = play(&mut grading(&[]), wins);
        for kept in 0..1 << whole.len() {
            let is_kept = |game: &GameRecord| kept >> (game.fixture.number - 1) & 1 == 1;
            let (stored, lost): (Vec<_>, Vec<_>) = whole.iter().cloned().partition(is_kept);
            assert_eq!(play(&mut grading(&stored), wins), lost);
        }
    }
}
