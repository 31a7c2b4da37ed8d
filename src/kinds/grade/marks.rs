//! Turns a grading's games into marks.

use std::collections::{BTreeMap, BTreeSet};

use super::scores::{ForfeitSummary, ResultsAgainstOpponent, ResultsByStudentBot};
use super::settings::{Goal, GoalTarget, GradingSettings, StudentGradingRecord};
use super::work_state::{
    QuestionForTeacher, SubmissionFailure, SubmissionFailureStage, SubmissionState,
};
use crate::game::BotId;
use crate::game::record::{GameEnding, GameRecord};
use crate::stats::score_interval::ScoreInterval;

/// The marks of a whole class.
pub struct ClassMarks {
    pub grade: GradingSettings,
    /// Whether every game has been played. Until then no mark is given out.
    pub is_final: bool,
    /// A mark for each of `grade.entries`, in the same order.
    pub marks: Vec<StudentMark>,
    /// Groups of students whose files are identical, as indices into `marks`. The members of a
    /// single team do not count as a group.
    pub identical_file_groups: Vec<Vec<usize>>,
    /// Groups of students whose files differ but whose bots played identical games, as indices into
    /// `marks`.
    pub identical_game_groups: Vec<Vec<usize>>,
    /// In an anonymous run, a second copy of the marks that includes the private text, such as
    /// error messages and the teacher's comments.
    pub with_private_text: Option<Box<ClassMarks>>,
}

/// One student's mark, and the games behind it.
pub struct StudentMark {
    pub entry: StudentGradingRecord,
    pub status: MarkStatus,
    /// The result for each goal. The list is empty if the bot never played or never made a legal
    /// move.
    pub goals: Vec<StudentGoalResult>,
    pub forfeits: BTreeMap<GameEnding, ForfeitSummary>,
    /// A few games that the student's bot lost other than by forfeit, which the feedback shows.
    pub losses: Vec<GameRecord>,
    /// Whether the student's bot finished no game, and crashed or did not start in at least one
    /// game.
    pub has_only_crashed: bool,
}

/// The status of a mark, which says how the points were determined or why there are none yet.
#[derive(Debug, PartialEq)]
pub enum MarkStatus {
    Ok,
    /// The bot forfeited without ever making a legal move, and so gets 0. The string is the cause
    /// of one of the forfeits.
    NoLegalMove(String),
    /// The work never played, and waits for the teacher's decision.
    Unplayed(SubmissionFailure),
    /// The work never played, and gets 0 because of `--zero-unplayed`.
    UnplayedGivenZero(SubmissionFailure),
    /// The teacher has to answer a question before the work can be marked.
    NeedsDecision(QuestionForTeacher),
    /// Fewer than half of the games against one of the opponents can be scored, through no fault of
    /// the student's bot.
    Incomplete,
    /// The teacher has given the points.
    SetByTeacher,
}

/// One student's result for one goal.
pub struct StudentGoalResult {
    pub goal: Goal,
    pub games: ResultsAgainstOpponent,
    /// The score from 0 to 1, or `None` if fewer than half of the games count.
    pub score: Option<f64>,
    /// The score's 95% confidence interval.
    pub interval: Option<[f64; 2]>,
    pub points: f64,
}

impl ClassMarks {
    pub fn new(grade: &GradingSettings, scores: &ResultsByStudentBot) -> ClassMarks {
        let marks: Vec<StudentMark> =
            grade.entries.iter().map(|entry| StudentMark::new(entry, grade, scores)).collect();
        let played = || {
            marks
                .iter()
                .enumerate()
                .filter_map(|(place, mark)| Some((place, mark, mark.entry.bot()?)))
        };
        let identical_file_groups = find_duplicate_groups(
            played().map(|(place, mark, bot)| (bot, &mark.entry.upload, place)),
        );
        let finished = played().filter(|(_, mark, _)| {
            mark.results_by_opponent().any(|it| it.results.games() > 0) && mark.forfeits.is_empty()
        });
        let identical_game_groups = find_duplicate_groups(
            finished.map(|(place, _, bot)| (scores.game_hashes(bot), bot, place)),
        );
        ClassMarks {
            grade: grade.clone(),
            is_final: scores.has_all_games(),
            marks,
            identical_file_groups,
            identical_game_groups,
            with_private_text: None,
        }
    }

    /// Returns the bots that finished no game, and crashed or did not start in at least one game.
    /// The set is empty until all of the grading's games have been played.
    pub fn crashed_bots(&self) -> BTreeSet<BotId> {
        let crashed = self.marks.iter().filter(|mark| self.is_final && mark.has_only_crashed);
        crashed.filter_map(|mark| mark.entry.bot()).collect()
    }
}

/// Groups `items` by their `Shared` value, and returns the indices in each group that has at least
/// two different `Own` values. The third part of an item is its index.
fn find_duplicate_groups<Shared: Ord, Own: Ord>(
    items: impl Iterator<Item = (Shared, Own, usize)>,
) -> Vec<Vec<usize>> {
    let mut by_shared: BTreeMap<Shared, (BTreeSet<Own>, Vec<usize>)> = BTreeMap::new();
    for (shared, own, place) in items {
        let (owns, places) = by_shared.entry(shared).or_default();
        owns.insert(own);
        places.push(place);
    }
    let mut groups: Vec<_> = by_shared
        .into_values()
        .filter(|(owns, _)| owns.len() > 1)
        .map(|(_, places)| places)
        .collect();
    groups.sort();
    groups
}

impl StudentMark {
    fn new(
        entry: &StudentGradingRecord,
        grade: &GradingSettings,
        scores: &ResultsByStudentBot,
    ) -> StudentMark {
        let earned = StudentMark::from_games(entry, grade, scores);
        let games: u64 = earned.results_by_opponent().map(|series| series.results.games()).sum();
        let illegal = earned.forfeits.get(&GameEnding::IllegalMove).map_or(0, |it| it.count);
        if entry.decided_points.is_some() {
            StudentMark { status: MarkStatus::SetByTeacher, ..earned }
        } else if entry.has_decided_form && illegal >= games.max(1) && !earned.has_only_crashed {
            let doubt =
                "the bot lost every game by an illegal move with the `form` that was chosen";
            let question = QuestionForTeacher::new(
                doubt,
                "Set `form` to the board and move format that the function expects, such as \
                 `numpy 0,1,-1 index`, or fill in `points`",
            );
            StudentMark { status: MarkStatus::NeedsDecision(question), ..earned }
        } else {
            earned
        }
    }

    /// Returns the mark that the work and its games earn, ignoring any points that the teacher
    /// gave.
    fn from_games(
        entry: &StudentGradingRecord,
        grade: &GradingSettings,
        scores: &ResultsByStudentBot,
    ) -> StudentMark {
        let without_goals = |status| StudentMark {
            entry: entry.clone(),
            status,
            goals: Vec::new(),
            forfeits: entry.bot().map(|bot| scores.forfeits(bot)).unwrap_or_default(),
            losses: Vec::new(),
            has_only_crashed: false,
        };
        let unplayed = |failure: SubmissionFailure| match entry.gets_zero_if_unplayed {
            true => MarkStatus::UnplayedGivenZero(failure),
            false => MarkStatus::Unplayed(failure),
        };
        let bot = match &entry.work {
            SubmissionState::Plays(bot) => *bot,
            SubmissionState::Fails(failure) => return without_goals(unplayed(failure.clone())),
            SubmissionState::InDoubt(question) => {
                return without_goals(MarkStatus::NeedsDecision(question.clone()));
            }
        };
        let blank = without_goals(MarkStatus::Ok);
        let crashes =
            blank.forfeits.get(&GameEnding::Crash).or(blank.forfeits.get(&GameEnding::NoStart));
        if let Some(ForfeitSummary { first, .. }) =
            crashes.filter(|_| !scores.has_finished_a_game(bot))
        {
            let failure = SubmissionFailure {
                stage: SubmissionFailureStage::Playing,
                account: first.detail.clone(),
            };
            return StudentMark { status: unplayed(failure), has_only_crashed: true, ..blank };
        }
        if let Some(forfeited) =
            blank.forfeits.values().next().filter(|_| !scores.has_bot_made_a_move(bot))
        {
            return StudentMark {
                status: MarkStatus::NoLegalMove(forfeited.first.detail.clone()),
                ..blank
            };
        }
        let mark = |&goal: &Goal| {
            StudentGoalResult::new(goal, scores.results_against(bot, goal.opponent), grade.partial)
        };
        let goals: Vec<StudentGoalResult> = grade.goals.iter().map(mark).collect();
        let is_complete = goals.iter().all(|goal| goal.score.is_some());
        let status = if is_complete { MarkStatus::Ok } else { MarkStatus::Incomplete };
        StudentMark { status, goals, losses: scores.sample_of_lost_games(bot), ..blank }
    }

    /// Returns the student's results against each opponent. An opponent that several goals name
    /// appears only once.
    pub fn results_by_opponent(&self) -> impl Iterator<Item = ResultsAgainstOpponent> {
        let by_opponent = self.goals.iter().map(|marked| (marked.goal.opponent, marked.games));
        BTreeMap::from_iter(by_opponent).into_values()
    }

    /// Returns the sum of the points that the games have earned, even if the mark is incomplete.
    pub fn points_earned_from_games(&self) -> f64 {
        round_to_hundredths(self.goals.iter().fold(0.0, |sum, goal| sum + goal.points))
    }

    /// Returns the student's points, or `None` if the mark is incomplete. An incomplete mark is
    /// left out of the gradebook files.
    pub fn final_points_if_complete(&self) -> Option<f64> {
        match self.status {
            MarkStatus::Unplayed(_) | MarkStatus::NeedsDecision(_) | MarkStatus::Incomplete => None,
            MarkStatus::Ok
            | MarkStatus::NoLegalMove(_)
            | MarkStatus::UnplayedGivenZero(_)
            | MarkStatus::SetByTeacher => Some(
                self.entry
                    .decided_points
                    .map_or(self.points_earned_from_games(), round_to_hundredths),
            ),
        }
    }
}

impl StudentGoalResult {
    fn new(goal: Goal, games: ResultsAgainstOpponent, partial: bool) -> StudentGoalResult {
        let score =
            games.results.score().filter(|_| games.results.games() >= games.uncounted_games);
        let estimate = score.and_then(|score| ScoreInterval::new(score, &games.pairs));
        let earned = goal
            .target
            .zip(score)
            .map(|(target, score)| points_earned_for_goal(target, score, partial));
        let interval = estimate.map(|estimate| [estimate.low, estimate.high]);
        StudentGoalResult { goal, games, score, interval, points: earned.unwrap_or_default() }
    }

    pub fn is_reached(&self) -> bool {
        self.goal
            .target
            .zip(self.score)
            .is_some_and(|(target, score)| reaches_target(score, target))
    }

    /// Returns whether the target score lies within the score's confidence interval, so that other
    /// openings could well have changed whether the goal is reached.
    pub fn is_too_close_to_call(&self) -> bool {
        let Some((target, _)) = self.goal.target.zip(self.score) else { return false };
        let [low, high] = self.interval.unwrap_or([0.0, 1.0]);
        reaches_target(low, target) != reaches_target(high, target)
    }
}

/// Returns whether `score` reaches the target. The comparison has a small tolerance, because a
/// target such as 57% has no exact floating-point value.
fn reaches_target(score: f64, target: GoalTarget) -> bool {
    score >= target.score - 1e-9
}

fn points_earned_for_goal(target: GoalTarget, score: f64, partial: bool) -> f64 {
    match (reaches_target(score, target), partial) {
        (true, _) => target.points,
        (false, true) => round_to_hundredths(target.points * score / target.score),
        (false, false) => 0.0,
    }
}

fn round_to_hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_reached_exactly_when_whole_numbers_say_so() {
        for (percent, games) in (0..=100u32).flat_map(|p| (1..=100u32).map(move |g| (p, g))) {
            let target = GoalTarget { score: f64::from(percent) / 100.0, points: 1.0 };
            for half_points in 0..=2 * games {
                let score = f64::from(half_points) / 2.0 / f64::from(games);
                assert_eq!(reaches_target(score, target), half_points * 50 >= percent * games);
            }
        }
    }

    #[test]
    fn partial_credit_is_in_proportion_and_never_above_the_points() {
        let target = GoalTarget { score: 0.9, points: 40.0 };
        let scores = [0.0, 0.45, 0.85, 0.9, 1.0];
        assert_eq!(
            scores.map(|score| points_earned_for_goal(target, score, true)),
            [0.0, 20.0, 37.78, 40.0, 40.0]
        );
        assert_eq!(
            scores.map(|score| points_earned_for_goal(target, score, false)),
            [0.0, 0.0, 0.0, 40.0, 40.0]
        );
    }
}
