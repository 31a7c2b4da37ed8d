//! Schedules the games that each student's bot has yet to play against each goal's opponent.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

use super::marks::Marks;
use super::scores::{OwedGame, Scores};
use super::settings::Grade;
use crate::base::number_set::NumberSet;
use crate::game::record::Record;
use crate::game::{BotId, Fixture};
use crate::othello::ByColor;
use crate::results::standings::OpeningSupply;
use crate::runner::{History, Next, Scheduler};
use crate::store::{Manifest, Run};

/// The maximum number of times that one call plays a game that is spoilt by a problem with the
/// machine, such as a bot that cannot be started. The next call tries the game again.
const TRIES: u8 = 3;

/// The scheduler of a grading. It also keeps the scores from which the marks are computed.
pub struct GradingScheduler {
    is_anonymous: bool,
    grade: Grade,
    scores: Scores,
    /// The numbers of the games that are stored or planned.
    numbers: NumberSet,
    next_number: u64,
    planned: VecDeque<Fixture>,
    in_flight: usize,
    /// The spoilt games, which are to be played again. They are planned only after all other games
    /// have ended, so that their game numbers do not depend on how many games run at once (`-j`).
    spoilt: BTreeSet<OwedGame>,
    tries: BTreeMap<OwedGame, u8>,
    /// The bots with games to play.
    playing: BTreeSet<BotId>,
}

/// Reads the marks of a stored grading, including the text that an anonymous run keeps private.
pub fn read_marks(run: &Run) -> Result<Marks> {
    let history = History::new(|tell| run.read_games(|record| tell(&record)).map(drop));
    let grading =
        GradingScheduler::of_run(run.manifest.settings.kind.read()?, &run.manifest, history)?;
    Ok(Marks::new(&grading.grade, &grading.scores))
}

impl GradingScheduler {
    pub fn of_run(grade: Grade, manifest: &Manifest, history: History) -> Result<GradingScheduler> {
        let rounds = manifest.rules.last_round;
        let openings = OpeningSupply::of(&manifest.settings, rounds);
        let is_anonymous = manifest.settings.anonymize;
        Ok(GradingScheduler {
            is_anonymous,
            ..GradingScheduler::new(grade, rounds, openings, history)?
        })
    }

    fn new(
        grade: Grade,
        rounds: u64,
        list: OpeningSupply,
        history: History,
    ) -> Result<GradingScheduler> {
        let mut scores = Scores::new(&grade, rounds, list);
        let mut numbers = NumberSet::default();
        history.read(|record| {
            numbers.insert(record.fixture.number);
            scores.add(record);
            Ok(())
        })?;
        let seats: Vec<OwedGame> = scores.unplayed().chain(scores.worth_another_try()).collect();
        let mut grading = GradingScheduler {
            is_anonymous: false,
            grade,
            scores,
            numbers,
            next_number: 1,
            planned: VecDeque::new(),
            in_flight: 0,
            spoilt: BTreeSet::new(),
            tries: BTreeMap::new(),
            playing: seats.iter().flat_map(|seat| [seat.bot, seat.opponent]).collect(),
        };
        grading.plan(seats);
        Ok(grading)
    }

    pub fn marks(&self) -> Marks {
        let whole = Marks::new(&self.grade, &self.scores);
        if !self.is_anonymous {
            return whole;
        }
        Marks {
            private: Some(whole.into()),
            ..Marks::new(&self.grade.without_private_text(), &self.scores)
        }
    }

    /// Queues a game for each of `seats`. The games take the lowest unused numbers, so that games
    /// that were lost when the referee was killed get the same numbers again.
    fn plan(&mut self, seats: impl IntoIterator<Item = OwedGame>) {
        for seat in seats {
            while !self.numbers.insert(self.next_number) {
                self.next_number += 1;
            }
            self.planned.push_back(Fixture {
                number: self.next_number,
                round: seat.round,
                bots: ByColor::seen_from(seat.color(), seat.bot, seat.opponent),
                // The seed depends on the round and not on the bot, so every student gets the same
                // seeds.
                seed_key: seat.round,
            });
        }
    }
}

impl Scheduler for GradingScheduler {
    fn record(&mut self, record: &Record) -> Result<()> {
        let spoilt = self.scores.add(record);

        self.in_flight -= 1;
        if let Some(seat) = spoilt {
            let tries = self.tries.entry(seat).or_default();
            *tries += 1;
            self.spoilt.extend((*tries < TRIES).then_some(seat));
        }
        if self.in_flight == 0 && self.planned.is_empty() {
            let again = std::mem::take(&mut self.spoilt);
            self.plan(again);
        }
        Ok(())
    }

    fn next(&mut self) -> Next {
        let Some(fixture) = self.planned.pop_front() else {
            return if self.is_done() { Next::Done } else { Next::Wait };
        };
        self.in_flight += 1;
        Next::Play(fixture.into())
    }

    fn ready_games(&self) -> u64 {
        self.planned.len() as u64
    }

    fn is_done(&self) -> bool {
        self.planned.is_empty() && self.in_flight == 0
    }

    fn planned_games(&self) -> Option<u64> {
        Some(self.numbers.len())
    }

    fn may_play(&self, bot: BotId) -> bool {
        self.playing.contains(&bot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::random_game;
    use crate::bots::submission::{Student, System};
    use crate::game::record::{Effort, Ending, Outcome};
    use crate::kinds::grade::marks::{Mark, MarkStatus};
    use crate::kinds::grade::settings::{Goal, StudentWork, Target};
    use crate::kinds::grade::work::Work;
    use crate::othello::Size;

    const OPPONENT: BotId = BotId(0);
    const STUDENT: BotId = BotId(1);

    fn grading(stored: &[Record]) -> GradingScheduler {
        let entry = StudentWork {
            has_decided_form: false,
            student: Student::default(),
            system: System::FOLDER,
            is_late: false,
            notes: Vec::new(),
            work: Work::Plays(STUDENT),
            upload: String::new(),
            ticket: String::new(),
            decided_points: None,
            comment: String::new(),
            gets_zero_if_unplayed: false,
            own_file_name: None,
        };
        let goal = Goal { opponent: OPPONENT, target: Some(Target { score: 0.5, points: 10.0 }) };
        let grade = Grade { goals: vec![goal], entries: vec![entry], ..Grade::default() };
        let history = History::new(|tell| stored.iter().try_for_each(tell));
        GradingScheduler::new(grade, 3, OpeningSupply::Sample, history).unwrap()
    }

    /// Plays all of the grading's games and returns their records. `fate` gives each game's winner,
    /// its ending, and whether the loser was starved of CPU time.
    fn play(
        grading: &mut GradingScheduler,
        fate: impl Fn(Fixture) -> (BotId, Ending, bool),
    ) -> Vec<Record> {
        let mut records = Vec::new();
        while let Next::Play(planned) = grading.next() {
            let fixture = planned.fixture;
            let (winner, ending, is_starved) = fate(fixture);
            let first = fixture.first_bots_color();
            let record = Record {
                fixture,
                game: random_game(Size::Six, fixture.number, 0),
                opening_plies: 0,
                outcome: Outcome::Win(if winner == OPPONENT { first } else { !first }),
                ending,
                effort: ByColor::from_fn(|_| Effort { moves: 1, ..Effort::default() }),
                detail: String::new(),
                is_starved,
            };
            grading.record(&record).unwrap();
            records.push(record);
        }
        assert!(grading.is_done());
        records
    }

    fn mark(grading: &GradingScheduler) -> Mark {
        Marks::new(&grading.grade, &grading.scores).marks.remove(0)
    }

    #[test]
    fn a_starved_game_is_played_again_and_counts_only_then() {
        let mut first = grading(&[]);
        let games = play(&mut first, |game| match game.number {
            1..=4 => (OPPONENT, Ending::Timeout, true),
            _ => (STUDENT, Ending::Finished, false),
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
        let games = play(&mut busy, |_| (OPPONENT, Ending::Timeout, true));
        assert_eq!((games.len(), mark(&busy).status), (18, MarkStatus::Incomplete));
        let mut quiet = grading(&games);
        assert_eq!(play(&mut quiet, |_| (STUDENT, Ending::Finished, false)).len(), 6);
        assert_eq!((mark(&quiet).points(), mark(&quiet).status), (Some(10.0), MarkStatus::Ok));
    }

    #[test]
    fn a_bot_that_has_played_loses_nothing_while_it_cannot_be_started() {
        let mut first = grading(&[]);
        let games = play(&mut first, |game| match game.number {
            1..=4 => (STUDENT, Ending::Finished, false),
            _ => (OPPONENT, Ending::NoStart, false),
        });
        assert_eq!((mark(&first).goals[0].score, mark(&first).forfeits.len()), (Some(1.0), 0));
        let mut mended = grading(&games);
        assert_eq!(play(&mut mended, |_| (OPPONENT, Ending::Finished, false)).len(), 2);
        assert_eq!(mark(&mended).goals[0].series.results.0, [2, 0, 4]);
    }

    #[test]
    fn an_opponents_forfeit_earns_nothing_and_the_students_own_is_a_loss() {
        let mut grading = grading(&[]);
        play(&mut grading, |game| match game.number {
            1 | 2 => (STUDENT, Ending::Crash, false),
            3 => (STUDENT, Ending::Finished, false),
            _ => (OPPONENT, Ending::Timeout, false),
        });
        let mark = mark(&grading);
        assert_eq!((mark.goals[0].score, mark.goals[0].series.set_aside), (Some(0.25), 2));
        assert_eq!((mark.points(), mark.forfeits[&Ending::Timeout].count), (Some(0.0), 3));
    }

    #[test]
    fn a_bot_has_never_played_if_it_crashed_and_finished_no_game() {
        use Ending::{Crash, Finished, IllegalMove, Timeout};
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
            assert_eq!(mark(&grading).points(), points, "{first}, then {rest}");
        }
    }

    #[test]
    fn whichever_games_a_kill_loses_come_back_under_their_numbers() {
        let wins = |_| (STUDENT, Ending::Finished, false);
        let whole = play(&mut grading(&[]), wins);
        for kept in 0..1 << whole.len() {
            let is_kept = |game: &Record| kept >> (game.fixture.number - 1) & 1 == 1;
            let (stored, lost): (Vec<_>, Vec<_>) = whole.iter().cloned().partition(is_kept);
            assert_eq!(play(&mut grading(&stored), wins), lost);
        }
    }
}
