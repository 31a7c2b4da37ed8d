//! Turns a grading's games into marks.

use std::collections::{BTreeMap, BTreeSet};

use super::scores::{Forfeited, GoalGames, Scores};
use super::settings::{Goal, Grade, StudentWork, Target, Work};
use crate::base::text::shortened;
use crate::game::evidence::lacking::what_is_lacking;
use crate::game::record::{Ending, Record};
use crate::stats::estimate::Estimate;

pub struct Marks {
    pub grade: Grade,
    /// Whether every game has been played. Until then no mark is given out.
    pub is_final: bool,
    /// One for each of the grade's entries.
    pub marks: Vec<Mark>,
    /// Groups of marks whose files are identical, and are not one team's upload.
    pub identical: Vec<Vec<usize>>,
    /// Groups of marks whose files differ, and whose games do not.
    pub alike: Vec<Vec<usize>>,
    /// In an anonymous run: the same with the text that these lack.
    pub private: Option<Box<Marks>>,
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
    /// Any mark would be a guess. This is the question for the teacher.
    InDoubt(String),
    /// Too few games count towards a goal, through no fault of its own.
    Incomplete,
    /// The teacher has given the points.
    Decided,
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
        let marks: Vec<Mark> =
            grade.entries.iter().map(|entry| Mark::new(entry, grade, scores)).collect();
        let played = || {
            marks
                .iter()
                .enumerate()
                .filter_map(|(place, mark)| Some((place, mark, mark.entry.bot()?)))
        };
        let identical = groups(played().map(|(place, mark, bot)| (bot, &mark.entry.upload, place)));
        let finished = played().filter(|(_, mark, _)| {
            mark.series().any(|it| it.results.games() > 0) && mark.forfeits.is_empty()
        });
        let alike = groups(finished.map(|(place, _, bot)| (scores.fingerprints(bot), bot, place)));
        Marks {
            grade: grade.clone(),
            is_final: scores.is_final(),
            marks,
            identical,
            alike,
            private: None,
        }
    }
}

/// Each item is what it may share, what must differ within a group, and its place.
fn groups<Shared: Ord, Own: Ord>(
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

pub fn question_of_lack(what: &str) -> String {
    format!(
        "{}. If this machine should have that, install it and grade again; otherwise give `points`",
        shortened(what, 200)
    )
}

impl Mark {
    fn new(entry: &StudentWork, grade: &Grade, scores: &Scores) -> Mark {
        let earned = Mark::earned(entry, grade, scores);
        let lacking = earned.forfeits.values().find_map(|it| what_is_lacking(&it.first.detail));
        let games: u64 = earned.series().map(|series| series.results.games()).sum();
        let illegal = earned.forfeits.get(&Ending::IllegalMove).map_or(0, |it| it.count);
        let status = match lacking {
            _ if entry.decided_points.is_some() => MarkStatus::Decided,
            Some(what) => MarkStatus::InDoubt(question_of_lack(what)),
            None if entry.has_decided_form && illegal >= games.max(1) => MarkStatus::InDoubt("under that `form` it lost every game by an illegal move. Give another, or give `points`".to_owned()),
None => return earned,
        };
        Mark { status, ..earned }
    }

    /// Whether it may go to a gradebook.
    pub fn is_whole(&self) -> bool {
        !matches!(self.status, MarkStatus::InDoubt(_) | MarkStatus::Incomplete)
    }

    fn earned(entry: &StudentWork, grade: &Grade, scores: &Scores) -> Mark {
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
            Work::InDoubt(question) => {
                return Mark {
                    status: MarkStatus::InDoubt(question.clone()),
                    ..unplayed(question)
                };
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
        to_hundredths(
            self.entry
                .decided_points
                .unwrap_or(self.goals.iter().fold(0.0, |sum, goal| sum + goal.points)),
        )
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
