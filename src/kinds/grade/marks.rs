//! Turns a grading's games into marks.

use std::collections::BTreeMap;

use super::scores::{Forfeited, GoalGames, Scores};
use super::settings::{Goal, Grade, StudentWork, Target, Work};
use crate::game::record::{Ending, Record};
use crate::stats::estimate::Estimate;

pub struct Marks {
    pub grade: Grade,
    /// Whether every game has been played. Until then no mark is given out.
    pub is_final: bool,
    /// One for each of the grade's entries.
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub entry: StudentWork,
    pub status: MarkStatus,
    /// One for each goal; none if it did not play.
    pub goals: Vec<GoalMark>,
    pub forfeits: BTreeMap<Ending, Forfeited>,
    /// A few games that it lost on the board.
    pub losses: Vec<Record>,
}

#[derive(Debug, PartialEq)]
pub enum MarkStatus {
    Ok,
    /// With the reason, in one line.
    DidNotPlay(String),
    /// It could not be run, or too few games count towards a goal, through no fault of its own.
    Incomplete,
}

pub struct GoalMark {
    pub goal: Goal,
    pub series: GoalGames,
    /// `None` if fewer than half of the games count.
    pub score: Option<f64>,
    /// The score's 95% interval.
    pub interval: Option<[f64; 2]>,
    pub points: f64,
}

impl Marks {
    pub fn new(grade: &Grade, scores: &Scores) -> Marks {
        let marks = grade.entries.iter().map(|entry| Mark::new(entry, grade, scores)).collect();
        Marks { grade: grade.clone(), is_final: scores.is_final(), marks }
    }
}

impl Mark {
    fn new(entry: &StudentWork, grade: &Grade, scores: &Scores) -> Mark {
        let unplayed = |reason: &str| Mark {
            entry: entry.clone(),
            status: MarkStatus::DidNotPlay(reason.lines().next().unwrap_or_default().to_owned()),
            goals: Vec::new(),
            forfeits: BTreeMap::new(),
            losses: Vec::new(),
        };
        let bot = match &entry.work {
            Work::Plays(bot) => *bot,
            Work::Fails(reason) => return unplayed(reason),
            Work::LacksTool(reason) => {
                return Mark { status: MarkStatus::Incomplete, ..unplayed(reason) };
            }
        };
        let forfeits = scores.forfeits(bot);
        if let Some(forfeited) = forfeits.values().next().filter(|_| !scores.has_moved(bot)) {
            let reason = format!("it never made a legal move: {}", forfeited.first.detail);
            return Mark { forfeits, ..unplayed(&reason) };
        }
        let mark =
            |&goal: &Goal| GoalMark::new(goal, scores.series(bot, goal.opponent), grade.partial);
        let goals: Vec<GoalMark> = grade.goals.iter().map(mark).collect();
        let is_complete = goals.iter().all(|goal| goal.score.is_some());
        let status = if is_complete { MarkStatus::Ok } else { MarkStatus::Incomplete };
        Mark { entry: entry.clone(), status, goals, forfeits, losses: scores.losses(bot) }
    }

    /// One for each opponent, however many goals name it.
    pub fn series(&self) -> impl Iterator<Item = GoalGames> {
        let by_opponent = self.goals.iter().map(|marked| (marked.goal.opponent, marked.series));
        BTreeMap::from_iter(by_opponent).into_values()
    }

    pub fn points(&self) -> f64 {
        to_hundredths(self.goals.iter().fold(0.0, |sum, goal| sum + goal.points))
    }
}

impl GoalMark {
    fn new(goal: Goal, series: GoalGames, partial: bool) -> GoalMark {
        let score = series.results.score().filter(|_| series.results.games() >= series.set_aside);
        let estimate = score.and_then(|score| Estimate::new(score, &series.pairs));
        let earned = goal.target.zip(score).map(|(target, score)| points(target, score, partial));
        let interval = estimate.map(|estimate| [estimate.low, estimate.high]);
        GoalMark { goal, series, score, interval, points: earned.unwrap_or_default() }
    }

    pub fn is_reached(&self) -> bool {
        self.goal.target.zip(self.score).is_some_and(|(target, score)| reaches(score, target))
    }

    /// Whether other openings could well have put the score on the other side of the goal.
    pub fn is_too_close(&self) -> bool {
        let Some((target, _)) = self.goal.target.zip(self.score) else { return false };
        let [low, high] = self.interval.unwrap_or([0.0, 1.0]);
        reaches(low, target) != reaches(high, target)
    }
}

/// A goal such as 57% has no exact binary form, and must not be missed by its last digit.
fn reaches(score: f64, target: Target) -> bool {
    score >= target.score - 1e-9
}

fn points(target: Target, score: f64, partial: bool) -> f64 {
    match (reaches(score, target), partial) {
        (true, _) => target.points,
        (false, true) => to_hundredths(target.points * score / target.score),
        (false, false) => 0.0,
    }
}

fn to_hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_reached_exactly_when_whole_numbers_say_so() {
        for (percent, games) in (0..=100u32).flat_map(|p| (1..=100u32).map(move |g| (p, g))) {
            let target = Target { score: f64::from(percent) / 100.0, points: 1.0 };
            for half_points in 0..=2 * games {
                let score = f64::from(half_points) / 2.0 / f64::from(games);
                assert_eq!(reaches(score, target), half_points * 50 >= percent * games);
            }
        }
    }

    #[test]
    fn paths_lose_the_folder_that_the_bot_played_in() {
        let text =
            "File \"/home/t/.cache/0123456789abcdef01234567/ai/bot.py\", in /usr/lib/json.py";
        assert_eq!(
            crate::kinds::grade::scores::with_short_paths(text),
            "File \"ai/bot.py\", in /usr/lib/json.py"
        );
    }

    #[test]
    fn partial_credit_is_in_proportion_and_never_above_the_points() {
        let target = Target { score: 0.9, points: 40.0 };
        let scores = [0.0, 0.45, 0.85, 0.9, 1.0];
        assert_eq!(scores.map(|score| points(target, score, true)), [0.0, 20.0, 37.78, 40.0, 40.0]);
        assert_eq!(scores.map(|score| points(target, score, false)), [0.0, 0.0, 0.0, 40.0, 40.0]);
    }
}
