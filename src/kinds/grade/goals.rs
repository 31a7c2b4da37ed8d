//! Parses the goals that the teacher writes, either as `--goal OPPONENT,SCORE,POINTS` or as a
//! `[[goal]]` table in `referee.toml`.

use std::str::FromStr;

use clap::Args;
use serde::Deserialize;

use super::settings::GoalTarget;

/// The opponents that the students' bots play when no goal is given.
pub const DEFAULT_OPPONENTS: [&str; 3] = ["random", "greedy", "minimax:2"];

const GOAL_SYNTAX_HINT: &str = "write OPPONENT,SCORE,POINTS, as in random,0.9,40";

/// The options that say how games become marks. Each can be a flag or a key of `referee.toml`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Marks")]
pub struct GoalOptions {
    /// POINTS for scoring at least SCORE against a bot, as in random,0.9,40; can be repeated
    /// [default: only the scores against random, greedy and minimax:2]
    #[arg(long = "goal", value_name = "OPPONENT,SCORE,POINTS")]
    #[serde(rename = "goal")]
    pub goals: Vec<UnresolvedGoal>,
    /// Give a score below a goal its share of the points
    #[arg(long)]
    pub partial: bool,
    /// Give 0 to all work that never played and has no other decision
    #[arg(long)]
    pub zero_unplayed: bool,
    /// The file that the assignment asked for, such as ai.py; it plays if a submission has
    /// several programs
    #[arg(long, value_name = "FILE")]
    pub program: Option<String>,
    /// The title of the column that Canvas imports [default: Othello]
    #[arg(long, value_name = "TITLE")]
    pub assignment: Option<String>,
}

impl GoalOptions {
    /// Fills in the options that the command line left unset from `file`, the options in
    /// `referee.toml`. Returns whether the goals were taken from `file`.
    pub fn fill_unset_from(&mut self, file: &GoalOptions) -> bool {
        self.partial |= file.partial;
        self.zero_unplayed |= file.zero_unplayed;
        self.assignment = self.assignment.take().or(file.assignment.clone());
        self.program = self.program.take().or(file.program.clone());
        let takes_goals = self.goals.is_empty();
        if takes_goals {
            self.goals.clone_from(&file.goals);
        }
        takes_goals
    }
}

/// A goal as the teacher wrote it, in which the opponent is still text and not yet a bot.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "GoalTomlTable")]
pub struct UnresolvedGoal {
    pub opponent: String,
    pub target: GoalTarget,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[goal]] table with an opponent, a score and points")]
struct GoalTomlTable {
    opponent: String,
    score: TomlScoreValue,
    points: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a score such as 0.9 or \"90%\"")]
enum TomlScoreValue {
    Number(f64),
    Text(String),
}

impl TryFrom<GoalTomlTable> for UnresolvedGoal {
    type Error = &'static str;

    fn try_from(
        GoalTomlTable { opponent, score, points }: GoalTomlTable,
    ) -> Result<UnresolvedGoal, &'static str> {
        let score = match score {
            TomlScoreValue::Number(score) => Ok(score),
            TomlScoreValue::Text(text) => match text.trim().strip_suffix('%') {
                Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
                None => text.trim().parse(),
            },
        };
        if opponent.trim().is_empty() {
            return Err("the opponent is missing");
        }
        Ok(UnresolvedGoal { opponent, target: GoalTarget::new(score.unwrap_or(f64::NAN), points)? })
    }
}

impl FromStr for UnresolvedGoal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<UnresolvedGoal, &'static str> {
        // The text is split from the right, because the opponent may be a command with commas.
        let parts: Vec<&str> = text.rsplitn(3, ',').map(str::trim).collect();
        let [points, score, opponent] = parts[..] else { return Err(GOAL_SYNTAX_HINT) };
        if opponent.ends_with(",0") {
            return Err("write the score with a decimal point, as in random,0.9,40");
        }
        let points = points.parse().map_err(|_| GOAL_SYNTAX_HINT)?;
        GoalTomlTable {
            opponent: opponent.into(),
            score: TomlScoreValue::Text(score.into()),
            points,
        }
        .try_into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn a_goal_is_read_as_people_write_it() {
        let read = |text: &str| text.parse().map(|it: UnresolvedGoal| (it.opponent, it.target));
        let target = GoalTarget { score: 0.5, points: 2.5 };
        assert_eq!(read("level:3, 50 %, 2.5"), Ok(("level:3".into(), target)));
        assert_eq!(read("a.py --w 1,2,.5,2.5"), Ok(("a.py --w 1,2".into(), target)));
        for mistake in ["a,90,40", "a,0.9", "a,0,1,40", ",1,1", "a,1,-1", "a,nan,1", "a,1,inf"] {
            assert!(read(mistake).is_err(), "{mistake}");
        }
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(1000))]

        #[test]
        fn whatever_is_accepted_is_in_range(text in "[a,]{0,2}(,[-0-9.e%]{0,4}){0,3}") {
            if let Ok(UnresolvedGoal { target, .. }) = text.parse() {
                prop_assert!((0.0..=1.0).contains(&target.score) && target.points >= 0.0);
            }
        }
    }
}
