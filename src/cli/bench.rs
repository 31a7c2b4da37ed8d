//! Implements `referee bench`, which asks bots for their moves in the same positions and compares
//! the answers with the solver's.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::positions::load_positions_from_file_or_run;
use crate::base::error::{path_access_error, refuse};
use crate::base::files::parent_folder;
use crate::base::text::count_with_noun;
use crate::bots::{Entrant, GameConditions, cache};
use crate::classes::ExpectedFolderContents;
use crate::game::quiz::PositionQuiz;
use crate::game::test_positions::{TestPosition, seeded_test_positions};
use crate::intake::snapshot_and_build;
use crate::kinds::RUN_KINDS;
use crate::process::command_line::quote;
use crate::process::set_up_process_cleanup;
use crate::report::bench::{self, describe_move_versus_best, draw_test_position};
use crate::report::terminal::bot_traffic::BotTrafficPrinter;
use crate::report::terminal::console;
use crate::report::terminal::console::announce_build;
use crate::report::terminal::progress::Progress;
use crate::report::{Document, DocumentBlock};
use crate::results::bench::comparison::BenchComparison;
use crate::results::bench::{ScoredReply, score_replies};
use crate::session::ExitStatus;
use crate::session::config::ConfigFileFlag;
use crate::session::options::GameOptions;
use crate::session::results::JsonOutputFlag;
use crate::session::roster::{copy_graded_submission_files, find_bots, inherited_grading_settings};

/// The arguments of `referee bench`.
#[derive(Args)]
#[group(skip)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// The bots to test, written as for a tournament. If there are two, they are also compared with
    /// each other
    #[arg(value_name = "BOT", required = true, value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Where to take the positions from: a run folder, a file of games or openings, an OBF file, or
    /// the output of `referee export` [default: generated positions from every phase of the game]
    #[arg(long, value_name = "PATH")]
    positions: Option<PathBuf>,
    /// Test only this position, given as moves such as f5d6c3 or as a line of OBF, and show the
    /// messages to and from the bots
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    position: Option<String>,
    /// The most positions to test; if there are more, an evenly spaced sample is taken
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Solve the positions with at most this many empty squares, and estimate the others
    #[arg(long, value_name = "N", default_value_t = 18)]
    empties: u8,
    /// Exit with status 3 unless the two bots give the same moves and node counts
    #[arg(long)]
    expect_same: bool,
    /// The random seed for the generated positions and for the bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The CSV file to write, with a row for each answer. An existing file is replaced only if
    /// `referee bench` wrote it
    #[arg(long, value_name = "FILE", default_value = "results/bench.csv")]
    out: PathBuf,
    #[command(flatten)]
    output: JsonOutputFlag,
    #[command(flatten)]
    config: ConfigFileFlag,
    #[command(flatten)]
    game: GameOptions,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    arguments.output.reserve_stdout_if_json();
    let config = arguments.config.load(RUN_KINDS)?;
    let entries =
        Vec::from_iter(arguments.bots.iter().map(|bot| config.bot_spec_for_argument(bot)));
    let graded = inherited_grading_settings(&entries, RUN_KINDS)?.map(|it| it.options);
    let mut conditions = config.game_conditions_with_fallbacks(arguments.game.clone(), graded)?;
    let test_positions = arguments.load_test_positions(&mut conditions)?;
    if arguments.position.is_none() {
        arguments.check_output_safe_to_overwrite()?;
    }
    set_up_process_cleanup()?;
    let mut roster = find_bots(&entries, &conditions, ExpectedFolderContents::OneBot, RUN_KINDS)?;
    copy_graded_submission_files(&roster.bots, &cache::temp_folder_of_this_process()?)?;
    roster.notes().for_each(console::print_note);
    roster.skipped.iter().for_each(|skipped| console::print_note(format!("Skipped {skipped}")));
    if arguments.expect_same && roster.bots.len() != 2 {
        refuse!(
            "--expect-same compares two bots. Name exactly two, as in `referee bench mine.c \
             mine.c@HEAD --expect-same`."
        );
    }
    let entrants = snapshot_and_build(&mut roster.bots, &conditions, None, &announce_build)?;
    let quiz = PositionQuiz { conditions: &conditions, seed: arguments.seed };
    if test_positions[0].is_board_only {
        entrants.iter().try_for_each(|entrant| quiz.reject_bot_needing_move_history(entrant))?;
    }
    let names = Vec::from_iter(entrants.iter().map(|it| it.name.clone()));
    let answers = match arguments.position {
        Some(_) => test_single_position(&quiz, &entrants, &test_positions, arguments.empties)?,
        None => test_all_positions(&quiz, &entrants, &test_positions, arguments.empties)?,
    };
    let comparison = match &answers[..] {
        [first, second] => Some(BenchComparison::from_replies(&test_positions, [first, second])),
        _ => None,
    };
    let mut blocks =
        Vec::from(bench::build_bench_json_blocks(&names, &answers, comparison.as_ref()));
    if arguments.position.is_some() {
        let descriptions =
            names.iter().zip(&answers).map(|(name, own)| describe_move_versus_best(name, &own[0]));
        blocks.extend(descriptions.map(DocumentBlock::Paragraph));
    } else {
        arguments.save_bot_answers_as_csv(&names, &answers)?;
        for (entrant, own) in entrants.iter().zip(&answers) {
            blocks.push(DocumentBlock::Table(bench::accuracy_by_empties_table(&entrant.name, own)));
            blocks.push(DocumentBlock::Paragraph(bench::summarize_bench_accuracy(
                &entrant.name,
                own,
            )));
            blocks.push(DocumentBlock::Paragraph(describe_simplest_failed_position(
                &quiz, entrant, own,
            )?));
        }
        if let Some(comparison) = &comparison {
            let names = [names[0].as_str(), &names[1]];
            blocks
                .push(DocumentBlock::Paragraph(describe_first_move_difference(names, comparison)));
            blocks.push(DocumentBlock::Paragraph(bench::describe_bench_comparison(
                names, comparison,
            )));
        }
    }
    let document = Document { blocks, ..Document::default() };
    document.print()?;
    document.print_json_if_asked()?;
    let differs =
        arguments.expect_same && comparison.is_some_and(|it| it.first_difference.is_some());
    let has_fault = answers.iter().flatten().any(ScoredReply::is_invalid_or_wrongly_solved);
    Ok(if differs || has_fault { ExitStatus::TestFailed } else { ExitStatus::Done })
}

impl Arguments {
    /// Returns the positions to test, of which there is at least one, and sets the board size in
    /// `conditions` to theirs.
    fn load_test_positions(&self, conditions: &mut GameConditions) -> Result<Vec<TestPosition>> {
        let mut all = match (&self.position, &self.positions) {
            (Some(text), _) => vec![TestPosition::parse(text, conditions.size)?],
            (_, Some(path)) => load_positions_from_file_or_run(path, conditions.size)?,
            _ => seeded_test_positions(conditions.size, self.seed),
        };
        let listed = all.len();
        all.retain(|test_position| test_position.game.to_move().is_some());
        let Some(first) = all.first() else {
            refuse!(
                "the game is already over in every position given, so there is no move to ask \
                 for. Give a position from earlier in the game."
            );
        };
        conditions.size = first.position().size();
        if all.iter().any(|problem| problem.position().size() != conditions.size) {
            refuse!(
                "the positions are on boards of different sizes. Keep only the positions of one size."
            );
        }
        let count = all.len().min(self.count as usize);
        if count < listed && self.positions.is_some() {
            console::print_note(format!(
                "Testing {count} of the {listed} positions. --count limits how many are tested, \
                 and positions without a legal move are left out."
            ));
        }
        Ok((0..count).map(|place| all[place * all.len() / count]).collect())
    }

    /// Returns an error if the `--out` file holds anything but the table of an earlier
    /// `referee bench`.
    fn check_output_safe_to_overwrite(&self) -> Result<()> {
        let mut titles = Vec::new();
        bench::build_bench_csv(&[], &[]).write_csv(&mut titles)?;
        let mut start = Vec::new();
        let is_replaceable = self.out.is_file()
            && File::open(&self.out)
                .and_then(|file| file.take(titles.len() as u64).read_to_end(&mut start))
                .is_ok_and(|length| length == 0 || start == titles);
        if self.out.exists() && !is_replaceable {
            refuse!(
                "{} already exists and does not look like a table that `referee bench` wrote, so \
                 it will not be replaced. Choose another --out.",
                self.out.display()
            );
        }
        Ok(())
    }

    fn save_bot_answers_as_csv(
        &self,
        names: &[String],
        answers: &[Vec<ScoredReply>],
    ) -> Result<()> {
        let folder = parent_folder(&self.out);
        fs::create_dir_all(folder)
            .map_err(|error| path_access_error("create", folder, error, "Check --out."))?;
        bench::build_bench_csv(names, answers).save_csv(&self.out, "give the command again")?;
        console::print_result(format!(
            "Numbers marked ~ are estimates by the referee's built-in engine. {} lists the answer \
             to every position.",
            self.out.display()
        ))
    }
}

/// Describes the position with the fewest empty squares in which a bot fails, after asking a new
/// process of the bot about it again. The text is empty if the bot has no fault.
fn describe_simplest_failed_position(
    quiz: &PositionQuiz,
    entrant: &Entrant,
    answers: &[ScoredReply],
) -> Result<String> {
    let Some(fault) = answers.iter().find(|it| it.is_invalid_or_wrongly_solved()) else {
        return Ok(String::new());
    };
    let again = quiz.ask_for_move_in_new_process(entrant, &fault.test_position, None)?;
    let is_alike = again.square.as_ref().ok() == fault.reply.square.as_ref().ok()
        && again.figures.solved == fault.reply.figures.solved;
    let remark = if is_alike {
        ""
    } else {
        " When restarted and asked again, the bot answers differently. Check what the bot \
         remembers from earlier positions, and whether its move depends on the time."
    };
    Ok(format!(
        "The position with the fewest empty squares in which the bot fails:\n\n{}\n\n{}{remark}\nTo ask the bot again:\n    {}",
        draw_test_position(&fault.test_position),
        describe_move_versus_best(&entrant.name, fault),
        command_line_for_single_position(&fault.test_position)
    ))
}

/// Describes the first position in which two bots differ. The text is empty if there is none.
fn describe_first_move_difference(names: [&str; 2], comparison: &BenchComparison) -> String {
    let Some(answers @ [first, _]) = comparison.first_difference else { return String::new() };
    let [one, other] = [0, 1].map(|bot| describe_move_versus_best(names[bot], answers[bot]));
    format!(
        "The first position in which the two bots differ:\n\n{}\n\n{one}\n{other}\nTo ask both \
         bots again:\n    {}",
        draw_test_position(&first.test_position),
        command_line_for_single_position(&first.test_position)
    )
}

/// Returns the user's own command line, with flags added so that it tests only `test_position`.
fn command_line_for_single_position(test_position: &TestPosition) -> String {
    let mut words =
        Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    let place = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let size = test_position.position().size().width().to_string();
    words.splice(
        place..place,
        [
            "--size".to_owned(),
            size,
            "--position".to_owned(),
            test_position.board_or_transcript_text(),
        ],
    );
    format!("referee {}", Vec::from_iter(words.iter().map(|word| quote(word))).join(" "))
}

/// Asks each bot for its move in every position, with a progress display, and judges the answers.
fn test_all_positions(
    quiz: &PositionQuiz,
    entrants: &[Entrant],
    test_positions: &[TestPosition],
    empties: u8,
) -> Result<Vec<Vec<ScoredReply>>> {
    let GameConditions { size, time, .. } = quiz.conditions;
    console::print_result(format!(
        "Asking {} on {size}, {time}",
        count_with_noun(test_positions.len(), "position")
    ))?;
    let counter = |total: usize, what: &'static str| {
        let (mut progress, mut done) = (Progress::new(0, Some(total as u64)), 0);
        move || {
            done += 1;
            progress.show_steps_done(done, || format!("{done}/{total} {what}"));
        }
    };
    let replies = quiz.collect_replies_from_all_bots(
        entrants,
        test_positions,
        counter(test_positions.len() * entrants.len(), "answers"),
    )?;
    score_replies(
        test_positions,
        replies,
        empties,
        counter(test_positions.len(), "positions judged"),
    )
}

/// Asks each bot for its move in the first position, prints the messages exchanged, and judges the
/// answers.
fn test_single_position(
    quiz: &PositionQuiz,
    entrants: &[Entrant],
    test_positions: &[TestPosition],
    empties: u8,
) -> Result<Vec<Vec<ScoredReply>>> {
    console::print_result(format!("{}\n", draw_test_position(&test_positions[0])))?;
    let ask = |it: &Entrant| {
        Ok(vec![Some(quiz.ask_for_move_in_new_process(
            it,
            &test_positions[0],
            Some(Arc::new(BotTrafficPrinter::new(&it.name))),
        )?)])
    };
    score_replies(test_positions, entrants.iter().map(ask).collect::<Result<_>>()?, empties, || ())
}
