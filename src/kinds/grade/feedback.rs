//! Builds the feedback for one student. The feedback names no other student, even if the games were
//! played by another student's identical work.

use super::marks::{ClassMarks, MarkStatus, StudentGoalResult, StudentMark};
use super::scores::ForfeitSummary;
use super::settings::GradingSettings;
use super::wording::{UNCOUNTED_GAME_EXPLANATION, format_points, opponent_name, status_text};
use super::work_state::{SubmissionFailureStage, SubmissionState, strip_bot_folder_prefixes};
use super::worst_moves::{LOST_GAME_ANALYSIS_SETTINGS, WorstMoves, losing_color};
use crate::base::text::count_with_noun;
use crate::game::record::{GameEnding, GameRecord};
use crate::othello::ByColor;
use crate::report::replay::game_ending_label;
use crate::report::wording::describe_play_conditions_without_seed;
use crate::report::{
    Card, CardContent, Cell, Document, DocumentBlock, Replay, Table, format_percent,
};
use crate::results::analysis::worst_move;
use crate::store::Run;

/// Returns the student's page of feedback.
pub fn feedback_page(
    run: &Run,
    marks: &ClassMarks,
    mark: &StudentMark,
    mistakes: &WorstMoves,
) -> Document<'static> {
    let grade = &marks.grade;
    let shown_evidence = |forfeit: &GameRecord| {
        if marks.with_private_text.is_some() {
            forfeit.detail.clone()
        } else {
            describe_forfeit_for_student(run, mark, forfeit)
        }
    };
    let student = &mark.entry.student.name;
    let replay = |loss: &GameRecord| {
        Replay::new(
            loss,
            ByColor::from_own_and_opponent_values(
                losing_color(loss),
                student.as_str(),
                winner_name(run, loss),
            ),
        )
    };
    let mut page = Document {
        title: format!("Feedback for {student}"),
        summary: describe_mark_briefly(
            grade,
            mark,
            "your submission is waiting for your teacher's decision",
        ),
        // The seed is left out, because it would reveal the openings that a resubmission will play.
        facts: describe_play_conditions_without_seed(&run.manifest),
        warnings: warnings_for_student(grade, mark),
        ..Document::default()
    };
    let mut cards = Vec::new();
    if let notes @ [_, ..] = &notes_for_student(mark)[..] {
        cards.push(
            notes
                .iter()
                .cloned()
                .map(CardContent::Text)
                .fold(Card::new("notes", "Notes"), Card::with_content),
        );
    }
    if let Some((explanation, advice)) = explain_why_bot_did_not_play(grade, mark) {
        let card = Card::new("failure", "Why your bot did not play")
            .with_content(CardContent::Verbatim(explanation));
        cards.push(card.with_content(CardContent::Text(advice.into())));
    }
    if !mark.goals.is_empty() {
        cards.push(goal_results_card(run, mark));
    }
    for (&ending, forfeited) in &mark.forfeits {
        let link = Table::builder([&forfeited.first])
            .left_aligned_column("First game", |first| Cell::game_link(first.fixture.number))
            .left_aligned_column("Against", |first| Cell::from_name(winner_name(run, first)));
        cards.push(
            Card::new(ending.name(), forfeit_section_heading(ending, forfeited))
                .with_note(advice_on_forfeit(ending, grade))
                .with_content(link.build())
                .with_content(CardContent::Verbatim(shown_evidence(&forfeited.first))),
        );
        page.games.push(replay(&forfeited.first));
    }
    if !mark.losses.is_empty() {
        cards.push(lost_games_card(run, mark, mistakes));
    }
    page.blocks.extend(cards.into_iter().map(DocumentBlock::Card));
    let judged =
        |loss: &GameRecord| replay(loss).with_mistakes(mistakes.mistakes_in_lost_game(loss));
    page.games.extend(mark.losses.iter().map(judged));
    page
}

/// Returns the student's feedback as plain text for an autograder, without the tables and the game
/// replays.
pub fn feedback_text(run: &Run, grade: &GradingSettings, mark: &StudentMark) -> String {
    let mut parts = vec![describe_mark_briefly(
        grade,
        mark,
        "no game could be played, so your submission counts as 0 until you submit again",
    )];
    parts.extend(notes_for_student(mark).into_iter().chain(warnings_for_student(grade, mark)));
    if let Some((explanation, advice)) = explain_why_bot_did_not_play(grade, mark) {
        parts.extend([explanation, advice.to_owned()]);
    }
    for (&ending, forfeited) in &mark.forfeits {
        parts.push(format!(
            "{}. {}",
            forfeit_section_heading(ending, forfeited),
            advice_on_forfeit(ending, grade)
        ));
        parts.push(describe_forfeit_for_student(run, mark, &forfeited.first));
    }
    parts.join("\n\n")
}

/// Returns why the student's submission did not play, and advice for the student, or `None` if the
/// submission was accepted as a bot. The result does not depend on the mark's status, so the
/// explanation stays on the feedback page after the teacher has given points by hand.
fn explain_why_bot_did_not_play(
    grade: &GradingSettings,
    mark: &StudentMark,
) -> Option<(String, &'static str)> {
    let (explanation, advice) = match &mark.entry.work {
        SubmissionState::Plays(_) => return None,
        SubmissionState::InDoubt(question) => {
            (&question.account, advice_on_ambiguous_submission(grade))
        }
        SubmissionState::Fails(failure) if failure.stage == SubmissionFailureStage::Finding => {
            (&failure.account, "Hand in your program's source files, by themselves or in a zip.")
        }
        SubmissionState::Fails(failure) => {
            (&failure.account, advice_on_forfeit(GameEnding::NoStart, grade))
        }
    };
    Some((mark.entry.restore_file_name_in_text(explanation), advice))
}

pub fn describe_goal_result(goal: &StudentGoalResult) -> String {
    let [lost, drawn, won] = goal.games.results.0;
    format!("Scored {}: won {won}, drew {drawn}, lost {lost}.", format_percent(goal.score))
}

/// Describes the mark in a sentence or two. `if_undecided` is the text that tells the student what
/// happens to work that needs the teacher's decision.
fn describe_mark_briefly(
    grade: &GradingSettings,
    mark: &StudentMark,
    if_undecided: &str,
) -> String {
    let earned =
        mark.final_points_if_complete().zip(grade.points_possible()).map(|(earned, possible)| {
            format!(
                "{} of {}. ",
                format_points(earned),
                count_with_noun(format_points(possible), "point")
            )
        });
    let games = mark.results_by_opponent().map(|series| series.results.games()).sum::<u64>();
    let outcome = match mark.status {
        MarkStatus::Ok => format!("Your bot played {}.", count_with_noun(games, "game")),
        MarkStatus::NoLegalMove(_) => "Your bot never made a legal move in time.".to_owned(),
        MarkStatus::UnplayedGivenZero(_) => "Your bot did not play.".to_owned(),
        MarkStatus::SetByTeacher if mark.goals.is_empty() => {
            "Your bot did not play, and your teacher gave this mark.".to_owned()
        }
        MarkStatus::SetByTeacher => "Your teacher gave this mark.".to_owned(),
        MarkStatus::Unplayed(_) | MarkStatus::NeedsDecision(_) => {
            format!("The mark is incomplete: {if_undecided}.")
        }
        MarkStatus::Incomplete => format!("The mark is {}.", status_text(mark)),
    };
    earned.unwrap_or_default() + &outcome
}

fn notes_for_student(mark: &StudentMark) -> Vec<String> {
    let comment = Some(&mark.entry.comment).filter(|it| !it.is_empty());
    let choices = mark.entry.notes.iter().map(|note| format!("{note}."));
    choices.chain(comment.map(|it| format!("From your teacher: {it}"))).collect()
}

fn warnings_for_student(grade: &GradingSettings, mark: &StudentMark) -> Vec<String> {
    let mut warnings = Vec::new();
    if mark.entry.bot().is_some_and(|bot| grade.unreproducible.contains(&bot)) {
        warnings.push(
            "Your bot is not reproducible: the same seeds gave different games, so another \
             grading could give other scores. Seed your random generator with the request's \
             seed. A search that stops after a set time can also give different games."
                .to_owned(),
        );
    }
    if let set_aside @ 1.. =
        mark.results_by_opponent().map(|series| series.uncounted_games).sum::<u64>()
    {
        warnings.push(format!(
            "{} did not count for or against you, because {UNCOUNTED_GAME_EXPLANATION}.",
            count_with_noun(set_aside, "game")
        ));
    }
    warnings
}

fn goal_results_card(run: &Run, mark: &StudentMark) -> Card {
    let has_targets = mark.goals.iter().any(|marked| marked.goal.target.is_some());
    let table = Table::builder(&mark.goals)
        .left_aligned_column("Against", |it| Cell::from_name(opponent_name(run, it.goal.opponent)))
        .right_aligned_column("Score", |it| format_percent(it.score))
        .add_columns_if(has_targets, |table| {
            table
                .right_aligned_column("Goal", |it| {
                    format_percent(it.goal.target.map(|target| target.score))
                })
                .right_aligned_column("Points", |it| format_points(it.points))
                .right_aligned_column("Out of", |it| {
                    format_points(it.goal.target.map_or(0.0, |target| target.points))
                })
        })
        .right_aligned_column("Won-drawn-lost", |it| {
            let [lost, drawn, won] = it.games.results.0;
            format!("{won}-{drawn}-{lost}")
        })
        .right_aligned_column("95% interval", |it| {
            let ends =
                it.interval.map(|ends| ends.map(|end| format_percent(Some(end))).join(" to "));
            ends.unwrap_or_default()
        });
    Card::new("marks", "Marks")
        .with_note(
            "A win counts as 1 and a draw as a half. Every student played the same openings, \
             once with each colour.",
        )
        .with_content(table.build().wrap_rows_after_column(if has_targets { 4 } else { 2 }))
}

fn lost_games_card(run: &Run, mark: &StudentMark, mistakes: &WorstMoves) -> Card {
    let advice = |loss: &GameRecord| {
        worst_move(mistakes.mistakes_in_lost_game(loss)).map_or("No mistake was found.".to_owned(), |worst| {
            let lead = if worst.exact { " and a won game" } else { " and the lead" };
            format!(
                "Move {number}: {played} gave away {about}{discs}{and_the_lead}. {best} was best.",
                number = worst.ply,
                played = worst.played,
                about = if worst.exact { "" } else { "about " },
                discs = count_with_noun(worst.discs_lost(), "disc"),
                and_the_lead = if worst.gives_up_a_win() { lead } else { "" },
                best = worst.best
            )
        })
    };
    let table = Table::builder(&mark.losses)
        .left_aligned_column("Against", |loss| Cell::from_name(winner_name(run, loss)))
        .left_aligned_column("Game", |loss| Cell::game_link(loss.fixture.number))
        .left_aligned_column("You were", |loss| losing_color(loss))
        .right_aligned_column("Discs", |loss| {
            let discs = loss.game.position().disc_counts();
            format!("{}-{}", discs[losing_color(loss)], discs[!losing_color(loss)])
        })
        .left_aligned_column("Your worst move", |loss| Cell::Prose(advice(loss)));
    Card::new("losses", "Lost games to learn from")
        .with_note(format!(
            "Open a game to step through it. Moves with at most {} squares left are compared \
             with perfect play, and earlier moves are compared with the built-in engine's \
             choices.",
            LOST_GAME_ANALYSIS_SETTINGS.exact_empties
        ))
        .with_content(table.build().wrap_rows_after_column(2))
}

fn forfeit_section_heading(ending: GameEnding, forfeited: &ForfeitSummary) -> String {
    format!("{} forfeited: {}", count_with_noun(forfeited.count, "game"), game_ending_label(ending))
}

/// Returns what was observed when the student's bot forfeited a game. The evidence's heading and
/// command are left out, because the heading names the bot, which may bear another student's name,
/// and the command names the teacher's folder.
fn describe_forfeit_for_student(run: &Run, mark: &StudentMark, forfeit: &GameRecord) -> String {
    let evidence = run.load_forfeit_evidence(forfeit.fixture.number);
    let text = evidence.as_ref().map_or(&*forfeit.detail, |it| it.observations.trim_end());
    mark.entry.restore_file_name_in_text(&strip_bot_folder_prefixes(text))
}

fn advice_on_ambiguous_submission(grade: &GradingSettings) -> &'static str {
    match grade.function {
        Some(_) => {
            "Hand in exactly one function with the name that the assignment asks for. The \
             function must take the board and return a move as the assignment describes."
        }
        None => {
            "Hand in only one program, or name the program that should be graded main or bot, as \
             in main.py."
        }
    }
}

/// Says how to avoid forfeits with this `ending`, in words that fit a function or a whole program.
fn advice_on_forfeit(ending: GameEnding, grade: &GradingSettings) -> &'static str {
    match (ending, grade.function.is_some()) {
        (GameEnding::IllegalMove | GameEnding::BadReply, true) => {
            "Have your function return one legal move, in the form that the assignment asks for."
        }
        (GameEnding::IllegalMove, false) => "Answer with one of the request's legal_moves.",
        (GameEnding::BadReply, false) => {
            "Write one line to stdout for each request, and anything else to stderr."
        }
        (GameEnding::Timeout, true) => "Have your function return well within the time for a move.",
        (GameEnding::Timeout, false) => {
            "Stop searching well before the request's time_ms, and flush each answer."
        }
        (GameEnding::Crash, true) => {
            "Fix the error below, which your function raised on the board that is shown."
        }
        (GameEnding::Crash, false) => {
            "Fix the error below. To reproduce the error, send your bot the request that is shown."
        }
        (GameEnding::Memory, _) => {
            "Limit the size of your tables and caches, and clear them between games."
        }
        (GameEnding::NoStart | GameEnding::Finished | GameEnding::Resigned, true) => {
            "Fix the error shown. Your file must be importable in a fresh Python session, so it \
             has to define or import every name that your function uses. Also hand in any files \
             of your own that your code imports."
        }
        (GameEnding::NoStart | GameEnding::Finished | GameEnding::Resigned, false) => {
            "Fix the error shown, and hand in every file that the program needs. Before you \
             submit, run the command referee check to see whether your bot is ready."
        }
    }
}

fn winner_name<'a>(run: &'a Run, loss: &GameRecord) -> &'a str {
    opponent_name(run, loss.fixture.bots[!losing_color(loss)])
}
