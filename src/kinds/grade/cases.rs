//! Finds the program that plays for each student, by trying the work and following the teacher's
//! answers in `decisions.csv`.
//!
//! A "doubt" is an ambiguity, such as two programs that could both be the student's bot. Every
//! possible answer to a doubt is tried first, so that the teacher is asked only one question.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::decisions::Decision;
use super::deliveries::Delivery;
use super::plan::PlannedStudent;
use super::settings::{StudentWork, neutral_file_name};
use super::trial::try_in_parallel;
use super::uploads::{UploadDoubt, Uploads};
use super::work::{FailedStage, Failure, Question, Work, with_short_paths};
use crate::base::digest::digest_of;
use crate::bots::form::Form;
use crate::bots::function::Function;
use crate::bots::{Bot, Conditions, Driver};
use crate::intake::form::unnamed::playing_functions;
use crate::intake::form::{DoubtKind, FormDoubt};
use crate::intake::programs::{ProgramChoice, choose, choose_named, why_it_does_not_answer};

/// The maximum number of doubts that can follow each other for one student. There can be a doubt
/// about the upload, the file, the function and the function's form.
const MOST_DOUBTS: usize = 4;

/// One student's entry in the grading and the bot chosen for the student, before the bot's files
/// are copied into the marks folder.
pub struct Case {
    /// The student's entry. If `bot` is set, `entry.work` is a placeholder that `Enrolment::enter`
    /// replaces.
    pub entry: StudentWork,
    pub bot: Option<Bot>,
}

/// A choice of which upload, file, function and form to use for a student. The teacher has either
/// given this answer or could give it. A field that is empty is decided by trying the work.
#[derive(Clone, Default, Serialize)]
struct Answer {
    upload: String,
    file: String,
    /// The function's name, and any keyword arguments after it.
    function: String,
    form: Option<Form>,
}

/// The result of trying a student's work with one `Answer`.
enum Outcome {
    Plays(Box<Bot>),
    Fails(Failure),
    /// The work is still ambiguous. Each of the `answers` settles this doubt, but may lead to
    /// another doubt.
    Doubt {
        doubt: String,
        account: String,
        answers: Vec<Answer>,
    },
    /// The teacher has to be asked, and there are no possible answers to try first.
    Asks(Question),
}

/// The results of trying all the possible answers to a doubt.
#[derive(Default)]
struct Findings {
    working: Vec<Answer>,
    failures: Vec<Failure>,
    questions: Vec<Question>,
}

/// Tries each student's work, and returns a case for each student in the same order. `earlier` has
/// the stored grading's entries, whose questions are reused if their inputs have not changed.
pub fn try_students(
    students: &[PlannedStudent],
    earlier: &[StudentWork],
    conditions: &Conditions,
) -> Result<Vec<Case>> {
    try_in_parallel(students.par_iter(), "submissions", |student| {
        case(student, earlier, conditions)
    })
}

fn case(
    student: &PlannedStudent,
    earlier: &[StudentWork],
    conditions: &Conditions,
) -> Result<Case> {
    let PlannedStudent { uploads, ticket, decision, gets_zero_if_unplayed } = student;
    let answer = Answer::given_in(decision, conditions);
    let settled = Trials { uploads, conditions }.settle(&answer, earlier)?;
    let Delivery { label, submission, program, .. } =
        uploads.counting(&answer.upload).unwrap_or(uploads.contenders()[0]);
    let bot = settled.as_ref().ok().cloned();
    let chosen = bot.as_ref().and_then(|it| it.submission.as_ref()).unwrap_or(submission);
    let function = bot.as_ref().and_then(Bot::function);
    let form = function.map(|it| format!("{} {}", it.name, it.form.in_words()));
    let entry = StudentWork {
        student: uploads.student.clone(),
        system: uploads.system.clone(),
        is_late: submission.is_late,
        notes: chosen.notes.iter().cloned().chain(form).collect(),
        gets_zero_if_unplayed: *gets_zero_if_unplayed,
        work: settled.err().unwrap_or(Work::InDoubt(Question::default())),
        upload: digest_of(&(label, &submission.students))?,
        ticket: ticket.clone(),
        has_decided_form: decision.form.is_some(),
        decided_points: decision.points,
        comment: decision.comment.clone(),
        own_file_name: program.as_ref().ok().and_then(own_file_name),
    };
    Ok(Case { entry, bot })
}

/// Returns the student's name for the bot's program, which messages show in place of the neutral
/// name from `neutral_file_name`. Returns `None` if no program has been chosen, or if the student
/// really has a file with the neutral name.
fn own_file_name(bot: &Bot) -> Option<String> {
    let recipe = bot.recipe().filter(|_| bot.alternatives.is_empty())?;
    let name = recipe.command.first()?;
    recipe.file_named_by(&neutral_file_name(name)).is_none().then(|| name.clone())
}

/// One student's uploads, and the conditions under which possible answers are tried on them.
struct Trials<'a> {
    uploads: &'a Uploads,
    conditions: &'a Conditions,
}

impl Trials<'_> {
    /// Returns the bot that plays if the teacher's `answer` is followed. If there is no such bot,
    /// the inner error holds the failure or the question for the teacher.
    fn settle(&self, answer: &Answer, earlier: &[StudentWork]) -> Result<Result<Bot, Work>> {
        let basis = self.basis(answer)?;
        let still_holds = |work: &&Work| {
            basis.is_some() && matches!(work, Work::InDoubt(question) if question.basis == basis)
        };
        if let Some(question) = &self.uploads.owner_question {
            return Ok(Err(Work::InDoubt(question.clone())));
        } else if let Some(work) = earlier.iter().map(|entry| &entry.work).find(still_holds) {
            return Ok(Err(work.clone()));
        }
        Ok(Err(match self.outcome(answer)? {
            Outcome::Plays(bot) => return Ok(Ok(*bot)),
            // The teacher may have mistyped the function's name, so the teacher is asked again.
            Outcome::Fails(failure) if !answer.function.is_empty() => Work::InDoubt(Question {
                account: failure.account.clone(),
                ..Question::new(
                    &failure.summary(),
                    "Correct the `program` column, or fill in `points`",
                )
            }),
            Outcome::Fails(failure) => Work::Fails(failure),
            Outcome::Asks(question) => Work::InDoubt(Question { basis, ..question }),
            Outcome::Doubt { doubt, account, answers } => {
                let mut found = Findings::default();
                self.try_answers(answers, MOST_DOUBTS, &mut found)?;
                // If a program failed, the question is not cached, because the program may work
                // once the teacher has installed what it lacks.
                let basis = basis.filter(|_| found.failures.is_empty());
                match (&found.working[..], found.questions.pop(), found.failures.first()) {
                    ([], None, Some(failure)) => Work::Fails(failure.clone()),
                    ([], Some(question), _) => Work::InDoubt(Question { basis, ..question }),
                    (working, _, failure) => {
                        let error = failure.map(|it| format!(" ({})", it.summary()));
                        let text = format!(
                            "{doubt}{}. {}",
                            error.unwrap_or_default(),
                            what_to_fill_in(working)
                        );
                        let account = failure
                            .iter()
                            .fold(account, |text, it| format!("{text}\n\n{}", it.account));
                        Work::InDoubt(Question { text, account, basis })
                    }
                }
            }
        }))
    }

    /// Returns a hash of all the inputs that a question about this student depends on. Returns
    /// `None` if an upload is a file that was named directly on the command line, because the hash
    /// of such an upload leaves out the files that it imports.
    fn basis(&self, answer: &Answer) -> Result<Option<String>> {
        let Trials { uploads, conditions } = self;
        let work =
            Vec::from_iter(uploads.deliveries.iter().map(|it| (&it.label, &it.submission.digest)));
        let facts =
            (env!("CARGO_PKG_VERSION"), uploads.ticket()?, work, answer, &conditions.driver);
        let is_known = uploads.deliveries.iter().all(|it| it.submission.is_one_of_many());
        is_known.then(|| digest_of(&facts)).transpose()
    }

    /// Tries each of `answers` and adds the results to `found`. If an answer leads to another
    /// doubt, the answers to the new doubt are tried too, down to `depth` further levels.
    fn try_answers(&self, answers: Vec<Answer>, depth: usize, found: &mut Findings) -> Result<()> {
        for answer in answers {
            match self.outcome(&answer)? {
                Outcome::Plays(bot) => match why_it_does_not_answer(*bot, self.conditions)? {
                    Some(account) => {
                        found.failures.push(Failure::new(FailedStage::Starting, &account))
                    }
                    None => found.working.push(answer),
                },
                Outcome::Fails(failure) => found.failures.push(failure),
                Outcome::Doubt { answers, .. } if depth > 0 && !answers.is_empty() => {
                    self.try_answers(answers, depth - 1, found)?
                }
                Outcome::Doubt { doubt, .. } => {
                    found.questions.push(Question::new(&doubt, &what_to_fill_in(&[])))
                }
                Outcome::Asks(question) => found.questions.push(question),
            }
        }
        Ok(())
    }

    /// Chooses the student's upload, program and function. The choice follows `answer` where the
    /// answer says anything, and is otherwise made by trying the work.
    fn outcome(&self, answer: &Answer) -> Result<Outcome> {
        let Delivery { program, submission, .. } = match self.uploads.counting(&answer.upload) {
            Ok(delivery) => delivery,
            Err(doubt) => return Ok(self.ask_which_upload(doubt, answer)),
        };
        let mut bot = match program {
            Ok(bot) => bot.clone(),
            Err(failure) => return Ok(Outcome::Fails(failure.clone())),
        };
        if let Some(mut function) = bot.function().cloned() {
            if let [name, keywords @ ..] = &Vec::from_iter(answer.function.split_whitespace())[..] {
                function.name = (*name).to_owned();
                bot.add_arguments(keywords);
            }
            function.declared = answer.form.clone().unwrap_or(function.declared);
            bot = bot.calling(function);
        }
        let choice = match submission.own_file_names.get(&answer.file).unwrap_or(&answer.file) {
            file if file.is_empty() => choose(&bot, self.conditions)?,
            file => choose_named(&bot, file, self.conditions)?,
        };
        Ok(match choice {
            ProgramChoice::Plays(bot) => match bot.why_unusable() {
                Some(reason) => Outcome::Fails(Failure::new(FailedStage::Starting, reason)),
                None => Outcome::Plays(bot),
            },
            ProgramChoice::InDoubt { doubt, programs } => {
                let answers = programs.into_iter().map(|file| Answer { file, ..answer.clone() });
                Outcome::Doubt { account: doubt.clone(), doubt, answers: answers.collect() }
            }
            ProgramChoice::FormInDoubt(doubt) => ask_about_function(doubt, answer),
            ProgramChoice::CannotCall { bot, reason } => {
                let failure = Failure::new(FailedStage::Starting, &reason);
                match playing_functions(&bot, self.conditions)? {
                    names if names.is_empty() => Outcome::Fails(failure),
                    names => Outcome::Doubt {
                        doubt: failure.summary(),
                        account: failure.account,
                        answers: Vec::from_iter(
                            names.into_iter().map(|function| Answer { function, ..answer.clone() }),
                        ),
                    },
                }
            }
        })
    }

    fn ask_which_upload(&self, doubt: UploadDoubt, answer: &Answer) -> Outcome {
        let uploads = match doubt {
            UploadDoubt::UnclearAnswer => self.uploads.deliveries.iter().rev().collect(),
            UploadDoubt::NewestHasNoProgram | UploadDoubt::NoOrder => self.uploads.contenders(),
        };
        let doubt = match doubt {
            UploadDoubt::UnclearAnswer => {
                &format!("`{}` does not name one of the uploads", answer.upload)
            }
            UploadDoubt::NewestHasNoProgram => "the newest upload has no program",
            UploadDoubt::NoOrder if self.uploads.student.id.is_empty() => {
                "the referee cannot tell which upload is the newest (if the uploads are from two \
                 students, rename one upload)"
            }
            UploadDoubt::NoOrder => "the referee cannot tell which upload is the newest",
        };
        let answers =
            uploads.iter().map(|it| Answer { upload: it.label.clone(), ..answer.clone() });
        Outcome::Doubt { doubt: doubt.into(), account: doubt.into(), answers: answers.collect() }
    }
}

fn ask_about_function(
    FormDoubt { kind, summary, evidence }: FormDoubt,
    answer: &Answer,
) -> Outcome {
    let account = with_short_paths(format!("{summary}.\n\n{evidence}").trim_end());
    let asks = |remedy: &str| {
        Outcome::Asks(Question { account: account.clone(), ..Question::new(&summary, remedy) })
    };
    match kind {
        DoubtKind::TwoForms(forms) => Outcome::Doubt {
            // The function's parameters are left out, so that more students have the same question.
            doubt: "the function gives legal moves in two forms, but chooses different moves in \
                    each"
                .into(),
            account,
            answers: forms.map(|form| Answer { form: Some(form), ..answer.clone() }).into(),
        },
        DoubtKind::SeveralMethods(methods) => {
            let keywords = answer.function.find(' ').map_or("", |start| &answer.function[start..]);
            let with = |method: String| Answer { function: method + keywords, ..answer.clone() };
            Outcome::Doubt {
                doubt: summary,
                account,
                answers: methods.into_iter().map(with).collect(),
            }
        }
        DoubtKind::OtherSize => asks("If only this student used that board size, fill in `points`"),
        DoubtKind::NoForm { crash: Some(error), .. } => {
            Outcome::Fails(Failure::new(FailedStage::Playing, &format!("{error}\n\n{account}")))
        }
        DoubtKind::NoForm { crash: None, .. } | DoubtKind::IgnoresDiscs(_) => asks(
            "Fill in `points`. To let the function play anyway, set `form` to the form that the \
             assignment asked for",
        ),
    }
}

/// Returns a sentence that lists the `working` answers, as they are to be typed in `decisions.csv`.
fn what_to_fill_in(working: &[Answer]) -> String {
    let answers = Vec::from_iter(working.iter().map(Answer::cells));
    let titles = || answers.iter().flatten().map(|(title, _)| title);
    let Some(title) = titles().next() else {
        return "Set `program` to the program that should be graded, or fill in `points`"
            .to_owned();
    };
    let is_one_column = titles().all(|other| other == title);
    let in_words = |cells: &Vec<(&str, String)>| {
        let cell = |(title, text): &(&str, String)| match is_one_column {
            true => format!("`{text}`"),
            false => format!("`{title}` to `{text}`"),
        };
        Vec::from_iter(cells.iter().map(cell)).join(" and ")
    };
    let listed = Vec::from_iter(answers.iter().map(in_words));
    match is_one_column {
        true => format!("Set `{title}` to {}, or fill in `points`", listed.join(" or ")),
        false => format!("Set {}, or fill in `points`", listed.join(", or ")),
    }
}

impl Answer {
    /// Returns the answer that the teacher gave in `decision`. If the students wrote functions, the
    /// `program` cell may be `FILE.py`, `NAME` or `FILE.py:NAME`, and keyword arguments may follow
    /// the function's name.
    fn given_in(decision: &Decision, conditions: &Conditions) -> Answer {
        let program = decision.program.as_str();
        let keywords_start = program.find('=').and_then(|sign| program[..sign].rfind(' '));
        let (what, keywords) = program.split_at(keywords_start.unwrap_or(program.len()));
        let (file, name) = what.rsplit_once(':').unwrap_or(("", what));
        let names_a_function = matches!(conditions.driver, Some(Driver::Function(_)))
            && !name.to_lowercase().ends_with(".py")
            && Function::is_name(name);
        let (file, function) = match names_a_function {
            true => (file, format!("{name}{keywords}")),
            false => (program, String::new()),
        };
        Answer {
            upload: decision.upload.clone(),
            file: file.into(),
            function,
            form: decision.form.clone(),
        }
    }

    /// Returns the cells of `decisions.csv` that would give this answer, each with its column
    /// title.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let colon = if self.file.is_empty() || self.function.is_empty() { "" } else { ":" };
        let cells = [
            ("upload", self.upload.clone()),
            ("program", format!("{}{colon}{}", self.file, self.function)),
            ("form", self.form.as_ref().map(Form::to_string).unwrap_or_default()),
        ];
        cells.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }
}
