//! Implements `referee bench`, which asks bots for their moves in the same positions and compares
//! the answers with the solver's.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::positions::positions_in;
use crate::base::error::{refuse, unusable_path};
use crate::base::files::folder_of;
use crate::base::text::counted;
use crate::bots::{Conditions, Entrant, cache};
use crate::classes::Expecting;
use crate::game::problems::{Problem, seeded_problems};
use crate::game::quiz::Quiz;
use crate::intake::get_ready;
use crate::kinds::KINDS;
use crate::process::words::quote;
use crate::report::bench::{self, account, diagram};
use crate::report::terminal::console;
use crate::report::terminal::echo::Echo;
use crate::report::terminal::progress::Progress;
use crate::report::{Block, Document};
use crate::results::bench::comparison::HeadToHead;
use crate::results::bench::{Answer, judge};
use crate::session::Status;
use crate::session::config::ConfigOption;
use crate::session::options::GameOptions;
use crate::session::processes::{announce_build, take_charge_of_processes};
use crate::session::results::JsonOption;
use crate::session::roster::{copy_graded_work, find_bots, graded_terms};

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
    output: JsonOption,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    game: GameOptions,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    let config = arguments.config.load(KINDS)?;
    let entries = Vec::from_iter(arguments.bots.iter().map(|bot| config.entry(bot)));
    let graded = graded_terms(&entries, KINDS)?.map(|it| it.options);
    let mut conditions = config.conditions_or(arguments.game.clone(), graded)?;
    let problems = arguments.problems(&mut conditions)?;
    if arguments.position.is_none() {
        arguments.check_out()?;
    }
    take_charge_of_processes()?;
    let mut roster = find_bots(&entries, &conditions, Expecting::One, KINDS)?;
    copy_graded_work(&roster.bots, &cache::process_folder()?)?;
    roster.notes().for_each(console::note);
    roster.skipped.iter().for_each(|skipped| console::note(format!("Skipped {skipped}")));
    if arguments.expect_same && roster.bots.len() != 2 {
        refuse!(
            "--expect-same compares two bots, as in `referee bench mine.c mine.c@HEAD --expect-same`."
        );
    }
    let entrants = get_ready(&mut roster.bots, &conditions, None, &announce_build)?;
    let quiz = Quiz { conditions: &conditions, seed: arguments.seed };
    if problems[0].is_bare {
        entrants.iter().try_for_each(|entrant| quiz.check_that_boards_suffice(entrant))?;
    }
    let names = Vec::from_iter(entrants.iter().map(|it| it.name.clone()));
    let answers = match arguments.position {
        Some(_) => ask_one(&quiz, &entrants, &problems, arguments.empties)?,
        None => ask_all(&quiz, &entrants, &problems, arguments.empties)?,
    };
    let comparison = match &answers[..] {
        [first, second] => Some(HeadToHead::of(&problems, [first, second])),
        _ => None,
    };
    let mut blocks = Vec::from(bench::json(&names, &answers, comparison.as_ref()));
    if arguments.position.is_some() {
        let accounts = names.iter().zip(&answers).map(|(name, own)| account(name, &own[0]));
        blocks.extend(accounts.map(Block::Paragraph));
    } else {
        arguments.save(&names, &answers)?;
        for (entrant, own) in entrants.iter().zip(&answers) {
            blocks.push(Block::Table(bench::table(&entrant.name, own)));
            blocks.push(Block::Paragraph(bench::sentence(&entrant.name, own)));
            blocks.push(Block::Paragraph(smallest_fault(&quiz, entrant, own)?));
        }
        if let Some(comparison) = &comparison {
            let names = [names[0].as_str(), &names[1]];
            blocks.push(Block::Paragraph(first_difference(names, comparison)));
            blocks.push(Block::Paragraph(bench::compared(names, comparison)));
        }
    }
    let document = Document { blocks, ..Document::default() };
    document.print()?;
    document.print_json_if_asked()?;
    let differs =
        arguments.expect_same && comparison.is_some_and(|it| it.first_difference.is_some());
    let has_fault = answers.iter().flatten().any(Answer::is_fault);
    Ok(if differs || has_fault { Status::TestFailed } else { Status::Done })
}

impl Arguments {
    /// Returns the positions to test, of which there is at least one, and sets the board size in
    /// `conditions` to theirs.
    fn problems(&self, conditions: &mut Conditions) -> Result<Vec<Problem>> {
        let mut all = match (&self.position, &self.positions) {
            (Some(text), _) => vec![Problem::parse(text, conditions.size)?],
            (_, Some(path)) => positions_in(path, conditions.size)?,
            _ => seeded_problems(conditions.size, self.seed),
        };
        let listed = all.len();
        all.retain(|problem| problem.game.to_move().is_some());
        let Some(first) = all.first() else {
            refuse!(
                "there is no position in which the side to move has a move. Give a position from earlier in the game."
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
            console::note(format!(
                "Taking {count} of {listed} positions. --count sets the limit, and positions without a legal move are left out."
            ));
        }
        Ok((0..count).map(|place| all[place * all.len() / count]).collect())
    }

    /// Returns an error if the `--out` file holds anything but the table of an earlier
    /// `referee bench`.
    fn check_out(&self) -> Result<()> {
        let mut titles = Vec::new();
        bench::sheet(&[], &[]).write(&mut titles)?;
        let mut start = Vec::new();
        let is_replaceable = self.out.is_file()
            && File::open(&self.out)
                .and_then(|file| file.take(titles.len() as u64).read_to_end(&mut start))
                .is_ok_and(|length| length == 0 || start == titles);
        if self.out.exists() && !is_replaceable {
            refuse!(
                "{} is not a table as `referee bench` wrote it, so it will not be replaced. Choose another --out.",
                self.out.display()
            );
        }
        Ok(())
    }

    fn save(&self, names: &[String], answers: &[Vec<Answer>]) -> Result<()> {
        let folder = folder_of(&self.out);
        fs::create_dir_all(folder)
            .map_err(|error| unusable_path("create", folder, error, "Check --out."))?;
        bench::sheet(names, answers).save_as(&self.out, "give the command again")?;
        console::print_result(format!(
            "Figures after ~ are the engine's estimates. {} has every answer.",
            self.out.display()
        ))
    }
}

/// Describes the position with the fewest empty squares in which a bot fails, after asking a new
/// process of the bot about it again. The text is empty if the bot has no fault.
fn smallest_fault(quiz: &Quiz, entrant: &Entrant, answers: &[Answer]) -> Result<String> {
    let Some(fault) = answers.iter().find(|it| it.is_fault()) else { return Ok(String::new()) };
    let again = quiz.ask_afresh(entrant, &fault.problem, None)?;
    let is_alike = again.square.as_ref().ok() == fault.reply.square.as_ref().ok()
        && again.figures.solved == fault.reply.figures.solved;
    let remark = if is_alike {
        ""
    } else {
        " A new process answers differently, so check what the bot remembers from earlier positions, and whether its move depends on the time."
    };
    Ok(format!(
        "The smallest position in which it fails:\n\n{}\n\n{}{remark}\nTo ask it again:\n    {}",
        diagram(&fault.problem),
        account(&entrant.name, fault),
        command_for(&fault.problem)
    ))
}

/// Describes the first position in which two bots differ. The text is empty if there is none.
fn first_difference(names: [&str; 2], comparison: &HeadToHead) -> String {
    let Some(answers @ [first, _]) = comparison.first_difference else { return String::new() };
    let [one, other] = [0, 1].map(|bot| account(names[bot], answers[bot]));
    format!(
        "The first position in which they differ:\n\n{}\n\n{one}\n{other}\nTo ask them again:\n    {}",
        diagram(&first.problem),
        command_for(&first.problem)
    )
}

/// Returns the user's own command line, with flags added so that it tests only `problem`.
fn command_for(problem: &Problem) -> String {
    let mut words =
        Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    let place = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let size = problem.position().size().width().to_string();
    words
        .splice(place..place, ["--size".to_owned(), size, "--position".to_owned(), problem.text()]);
    format!("referee {}", Vec::from_iter(words.iter().map(|word| quote(word))).join(" "))
}

/// Asks each bot for its move in every position, with a progress display, and judges the answers.
fn ask_all(
    quiz: &Quiz,
    entrants: &[Entrant],
    problems: &[Problem],
    empties: u8,
) -> Result<Vec<Vec<Answer>>> {
    let Conditions { size, time, .. } = quiz.conditions;
    console::print_result(format!(
        "Asking {} on {size}, {time}",
        counted(problems.len(), "position")
    ))?;
    let counter = |total: usize, what: &'static str| {
        let (mut progress, mut done) = (Progress::new(0, Some(total as u64)), 0);
        move || {
            done += 1;
            progress.show(done, || format!("{done}/{total} {what}"));
        }
    };
    let replies =
        quiz.ask_all(entrants, problems, counter(problems.len() * entrants.len(), "answers"))?;
    judge(problems, replies, empties, counter(problems.len(), "positions judged"))
}

/// Asks each bot for its move in the first position, prints the messages exchanged, and judges the
/// answers.
fn ask_one(
    quiz: &Quiz,
    entrants: &[Entrant],
    problems: &[Problem],
    empties: u8,
) -> Result<Vec<Vec<Answer>>> {
    console::print_result(format!("{}\n", diagram(&problems[0])))?;
    let ask = |it: &Entrant| {
        Ok(vec![Some(quiz.ask_afresh(it, &problems[0], Some(Arc::new(Echo::new(&it.name))))?)])
    };
    judge(problems, entrants.iter().map(ask).collect::<Result<_>>()?, empties, || ())
}
