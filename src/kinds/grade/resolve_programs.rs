//! Finds the program that plays for each student, by trying the work and following the teacher's
//! answers in `decisions.csv`.
//!
//! A "doubt" is an ambiguity, such as two programs that could both be the student's bot. Every
//! possible answer to a doubt is tried first, so that the teacher is asked only one question.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::decisions::TeacherDecision;
use super::downloads::StudentUpload;
use super::plan::PlannedStudent;
use super::settings::StudentGradingRecord;
use super::trial::parallel_map_with_progress;
use super::uploads::{StudentUploads, UnclearUploadReason};
use super::work_state::{
    QuestionForTeacher, SubmissionFailure, SubmissionFailureStage, SubmissionState,
    shortened_first_line, strip_bot_folder_prefixes,
};
use crate::base::digest::sha256_of_json;
use crate::base::files::file_name_of;
use crate::bots::files::snapshotter::generic_submission_file_name;
use crate::bots::form::BoardAndMoveFormat;
use crate::bots::function::PythonFunction;
use crate::bots::{Bot, Driver, GameConditions};
use crate::intake::form::suggest_function::functions_giving_legal_moves;
use crate::intake::form::{UnknownCallingConvention, UnknownCallingConventionReason};
use crate::intake::programs::{
    BotProgramChoice, choose_program_and_board_format, choose_program_by_name,
    start_bot_and_explain_failure,
};

/// The most ambiguities that can follow each other in choosing one student's program: which upload,
/// which file, which function, and which board and move format.
const MAX_AMBIGUITIES_PER_SUBMISSION: usize = 4;

/// One student's entry in the grading and the bot chosen for the student, before the bot's files
/// are copied into the marks folder.
pub struct StudentWithChosenBot {
    /// The student's entry. If `bot` is set, `entry.work` is a placeholder that
    /// `GradingRunEditor::set_students` replaces.
    pub entry: StudentGradingRecord,
    pub bot: Option<Bot>,
}

/// A choice of which upload, file, Python function, and board and move format to use for a student.
/// The teacher has either made this choice in `decisions.csv` or could make it. A field that is
/// empty is decided by test-running the submission.
#[derive(Clone, Default, Serialize)]
struct ProgramSelection {
    upload: String,
    file: String,
    /// The function's name, and any keyword arguments after it.
    function: String,
    form: Option<BoardAndMoveFormat>,
}

/// The result of trying a student's work with one `ProgramSelection`.
enum ProgramTestOutcome {
    Plays(Box<Bot>),
    Fails(SubmissionFailure),
    /// It is still unclear what to run for the student. Each of the `answers` is a choice that
    /// settles this ambiguity, but may lead to another.
    Doubt {
        doubt: String,
        explanation: String,
        answers: Vec<ProgramSelection>,
    },
    /// The teacher has to be asked what to run, and the referee has no candidates to test first.
    NeedsTeacher(QuestionForTeacher),
}

/// The results of testing every candidate when it is unclear which of a student's uploads, files or
/// functions to run.
#[derive(Default)]
struct ProgramTestResults {
    working: Vec<ProgramSelection>,
    failures: Vec<SubmissionFailure>,
    questions: Vec<QuestionForTeacher>,
    /// For each candidate program that does not work, its name and the reason, as in
    /// `` `b.py` (the reason) ``.
    rejections: Vec<String>,
}

impl ProgramTestResults {
    fn add_failure(&mut self, answer: &ProgramSelection, failure: SubmissionFailure) {
        self.add_rejected_selection(answer, &failure.account);
        self.failures.push(failure);
    }

    fn add_question_for_teacher(
        &mut self,
        answer: &ProgramSelection,
        question: QuestionForTeacher,
    ) {
        self.add_rejected_selection(answer, &question.account);
        self.questions.push(question);
    }

    fn add_rejected_selection(&mut self, answer: &ProgramSelection, reason: &str) {
        let cells =
            Vec::from_iter(answer.to_decisions_csv_cells().into_iter().map(|(_, text)| text));
        self.rejections.push(format!("`{}` ({})", cells.join(" "), shortened_first_line(reason)));
    }

    /// Returns the question that asks the teacher to choose between the candidate programs that
    /// work. The question also names those that do not work, since the student may have meant one.
    fn into_question_for_teacher(self, doubt: &str, explanation: String) -> QuestionForTeacher {
        let mut text = format!("{doubt}. {}", describe_working_programs(&self.working));
        if !self.rejections.is_empty() {
            text += &format!(". Tried without success: {}", self.rejections.join(", "));
        }
        let errors = self.failures.iter().map(|failure| failure.account.as_str());
        let account = Vec::from_iter([explanation.as_str()].into_iter().chain(errors)).join("\n\n");
        let files = self.working.iter().map(|answer| file_name_of(answer.file.as_ref()));
        let offered_files = files.filter(|name| !name.is_empty()).collect();
        QuestionForTeacher { text, account, offered_files, basis: None }
    }
}

/// Tries each student's work, and returns the results in the order of `students`. `asked_file` is
/// the file that the assignment asked for. `earlier` has the stored grading's entries, whose
/// questions are reused if their inputs have not changed.
pub fn choose_bots_for_students(
    students: &[PlannedStudent],
    asked_file: Option<&str>,
    earlier: &[StudentGradingRecord],
    conditions: &GameConditions,
) -> Result<Vec<StudentWithChosenBot>> {
    parallel_map_with_progress(students.par_iter(), "submissions", |student| {
        choose_bot_for_student(student, asked_file, earlier, conditions)
    })
}

fn choose_bot_for_student(
    student: &PlannedStudent,
    asked_file: Option<&str>,
    earlier: &[StudentGradingRecord],
    conditions: &GameConditions,
) -> Result<StudentWithChosenBot> {
    let PlannedStudent { uploads, work_id, decision, gets_zero_if_unplayed } = student;
    let answer = ProgramSelection::from_decision(decision, conditions);
    let settled = StudentProgramFinder { uploads, asked_file, conditions }
        .find_bot_to_grade(&answer, earlier)?;
    let StudentUpload { label, submission, program, .. } =
        uploads.choose_upload_for_grading(&answer.upload).unwrap_or(uploads.candidate_uploads()[0]);
    let bot = settled.as_ref().ok().cloned();
    let chosen = bot.as_ref().and_then(|it| it.submission.as_ref()).unwrap_or(submission);
    let function = bot.as_ref().and_then(Bot::python_function);
    let form = function.map(|it| format!("{} {}", it.name, it.form.describe()));
    let entry = StudentGradingRecord {
        student: uploads.student.clone(),
        system: uploads.system.clone(),
        is_late: submission.is_late,
        notes: chosen.notes.iter().cloned().chain(form).collect(),
        gets_zero_if_unplayed: *gets_zero_if_unplayed,
        work: settled.err().unwrap_or(SubmissionState::InDoubt(QuestionForTeacher::default())),
        upload: sha256_of_json(&(label, &submission.students))?,
        ticket: work_id.clone(),
        has_decided_form: decision.form.is_some(),
        decided_points: decision.points,
        comment: decision.comment.clone(),
        own_file_name: program.as_ref().ok().and_then(students_original_file_name),
    };
    Ok(StudentWithChosenBot { entry, bot })
}

/// Returns the name that the student gave the program's file, which messages show in place of the
/// generic name of its copy, such as `submission.py`. Returns `None` if no program has been chosen,
/// or if the student really has a file with the generic name.
fn students_original_file_name(bot: &Bot) -> Option<String> {
    let recipe = bot.recipe().filter(|_| bot.alternatives.is_empty())?;
    let name = recipe.command.first()?;
    recipe
        .file_named_by_argument(&generic_submission_file_name(name))
        .is_none()
        .then(|| name.clone())
}

/// One student's uploads, and the settings under which they are test-run to find the program to
/// grade.
struct StudentProgramFinder<'a> {
    uploads: &'a StudentUploads,
    asked_file: Option<&'a str>,
    conditions: &'a GameConditions,
}

impl StudentProgramFinder<'_> {
    /// Returns the bot that plays if the teacher's `answer` is followed. If there is no such bot,
    /// the inner error holds the failure or the question for the teacher.
    fn find_bot_to_grade(
        &self,
        answer: &ProgramSelection,
        earlier: &[StudentGradingRecord],
    ) -> Result<Result<Bot, SubmissionState>> {
        let inputs_hash = self.teacher_question_cache_key(answer)?;
        let still_holds = |work: &&SubmissionState| {
            inputs_hash.is_some()
                && matches!(work, SubmissionState::InDoubt(question) if question.basis == inputs_hash)
        };
        if let Some(question) = &self.uploads.owner_question {
            return Ok(Err(SubmissionState::InDoubt(question.clone())));
        } else if let Some(work) = earlier.iter().map(|entry| &entry.work).find(still_holds) {
            return Ok(Err(work.clone()));
        }
        Ok(Err(match self.choose_and_test_program(answer)? {
            ProgramTestOutcome::Plays(bot) => return Ok(Ok(*bot)),
            // The submission failed with the function that the teacher named in `decisions.csv`.
            // The name may be mistyped, so the teacher is asked again instead of the work being
            // recorded as failed.
            ProgramTestOutcome::Fails(failure) if !answer.function.is_empty() => {
                SubmissionState::InDoubt(QuestionForTeacher {
                    account: failure.account.clone(),
                    ..QuestionForTeacher::new(
                        &failure.summary(),
                        "Correct the `program` column, or fill in `points`",
                    )
                })
            }
            ProgramTestOutcome::Fails(failure) => SubmissionState::Fails(failure),
            ProgramTestOutcome::NeedsTeacher(question) => {
                SubmissionState::InDoubt(QuestionForTeacher { basis: inputs_hash, ..question })
            }
            ProgramTestOutcome::Doubt { doubt, explanation, answers } => {
                let mut found = ProgramTestResults::default();
                self.test_program_selections(answers, MAX_AMBIGUITIES_PER_SUBMISSION, &mut found)?;
                // A question for the teacher is normally reused until the hash of its inputs
                // changes. If a candidate program failed, the hash is dropped so that the work is
                // tried again next time, because the teacher may have installed a missing package
                // by then.
                let inputs_hash = inputs_hash.filter(|_| found.failures.is_empty());
                match (&found.working[..], found.questions.last(), found.failures.first()) {
                    ([], None, Some(failure)) => SubmissionState::Fails(failure.clone()),
                    ([], Some(question), _) => SubmissionState::InDoubt(QuestionForTeacher {
                        basis: inputs_hash,
                        ..question.clone()
                    }),
                    _ => {
                        let question = found.into_question_for_teacher(&doubt, explanation);
                        SubmissionState::InDoubt(QuestionForTeacher {
                            basis: inputs_hash,
                            ..question
                        })
                    }
                }
            }
        }))
    }

    /// Returns a hash of all the inputs that a question about this student depends on. Returns
    /// `None` if an upload is a file that was named directly on the command line, because the hash
    /// of such an upload leaves out the files that it imports.
    fn teacher_question_cache_key(&self, answer: &ProgramSelection) -> Result<Option<String>> {
        let StudentProgramFinder { uploads, asked_file, conditions } = self;
        let work =
            Vec::from_iter(uploads.uploads.iter().map(|it| (&it.label, &it.submission.digest)));
        let facts = (
            env!("CARGO_PKG_VERSION"),
            uploads.submission_id()?,
            work,
            answer,
            asked_file,
            &conditions.driver,
            &conditions.loading,
        );
        let is_known = uploads.uploads.iter().all(|it| it.submission.is_from_class_folder());
        is_known.then(|| sha256_of_json(&facts)).transpose()
    }

    /// Tests each choice of upload, file or function in `answers`, and adds the results to `found`.
    /// If a choice leaves something else ambiguous, the options for that are tested too, down to
    /// `depth` further levels.
    fn test_program_selections(
        &self,
        answers: Vec<ProgramSelection>,
        depth: usize,
        found: &mut ProgramTestResults,
    ) -> Result<()> {
        for answer in answers {
            match self.choose_and_test_program(&answer)? {
                ProgramTestOutcome::Plays(bot) => {
                    match start_bot_and_explain_failure(*bot, self.conditions)? {
                        Some(explanation) => found.add_failure(
                            &answer,
                            SubmissionFailure::new(SubmissionFailureStage::Starting, &explanation),
                        ),
                        None => found.working.push(answer),
                    }
                }
                ProgramTestOutcome::Fails(failure) => found.add_failure(&answer, failure),
                ProgramTestOutcome::Doubt { answers, .. } if depth > 0 && !answers.is_empty() => {
                    self.test_program_selections(answers, depth - 1, found)?
                }
                ProgramTestOutcome::Doubt { doubt, .. } => found.add_question_for_teacher(
                    &answer,
                    QuestionForTeacher::new(&doubt, &describe_working_programs(&[])),
                ),
                ProgramTestOutcome::NeedsTeacher(question) => {
                    found.add_question_for_teacher(&answer, question)
                }
            }
        }
        Ok(())
    }

    /// Chooses the student's upload, program and function. The choice follows `answer` where the
    /// answer says anything, and is otherwise made by trying the work.
    fn choose_and_test_program(&self, answer: &ProgramSelection) -> Result<ProgramTestOutcome> {
        let StudentUpload { program, submission, .. } =
            match self.uploads.choose_upload_for_grading(&answer.upload) {
                Ok(upload) => upload,
                Err(doubt) => return Ok(self.unclear_upload_outcome(doubt, answer)),
            };
        let mut bot = match program {
            Ok(bot) => bot.clone(),
            Err(failure) => return Ok(ProgramTestOutcome::Fails(failure.clone())),
        };
        if let Some(mut function) = bot.python_function().cloned() {
            if let [name, keywords @ ..] = &Vec::from_iter(answer.function.split_whitespace())[..] {
                function.name = (*name).to_owned();
                bot.add_arguments(keywords);
            }
            function.declared = answer.form.clone().unwrap_or(function.declared);
            bot = bot.with_python_function(function);
        }
        let choice = match submission.own_file_names.get(&answer.file).unwrap_or(&answer.file) {
            file if file.is_empty() => match self.find_program_with_required_name(&bot) {
                Some(label) => choose_program_by_name(&bot, label, self.conditions)?,
                None => choose_program_and_board_format(&bot, self.conditions)?,
            },
            file => choose_program_by_name(&bot, file, self.conditions)?,
        };
        Ok(match choice {
            BotProgramChoice::Chosen(bot) => match bot.why_unusable() {
                Some(reason) => ProgramTestOutcome::Fails(SubmissionFailure::new(
                    SubmissionFailureStage::Starting,
                    reason,
                )),
                None => ProgramTestOutcome::Plays(bot),
            },
            BotProgramChoice::InDoubt { doubt, programs } => {
                let answers =
                    programs.into_iter().map(|file| ProgramSelection { file, ..answer.clone() });
                ProgramTestOutcome::Doubt {
                    explanation: doubt.clone(),
                    doubt,
                    answers: answers.collect(),
                }
            }
            BotProgramChoice::FormInDoubt(doubt) => {
                handle_unknown_calling_convention(doubt, answer)
            }
            BotProgramChoice::CannotCall { bot, reason } => {
                let failure = SubmissionFailure::new(SubmissionFailureStage::Starting, &reason);
                match functions_giving_legal_moves(&bot, self.conditions)? {
                    names if names.is_empty() => ProgramTestOutcome::Fails(failure),
                    names => ProgramTestOutcome::Doubt {
                        doubt: failure.summary(),
                        explanation: failure.account,
                        answers: Vec::from_iter(
                            names
                                .into_iter()
                                .map(|function| ProgramSelection { function, ..answer.clone() }),
                        ),
                    },
                }
            }
        })
    }

    /// Returns the label of the program of `bot` that has the file name which the assignment asked
    /// for. Returns `None` unless exactly one program has that name and is the student's own work.
    fn find_program_with_required_name<'b>(&self, bot: &'b Bot) -> Option<&'b str> {
        let asked = file_name_of(self.asked_file?.as_ref());
        let named = bot.alternatives.iter().filter(|it| {
            file_name_of(it.label.as_ref()).eq_ignore_ascii_case(&asked)
                && !it.is_unedited_starter(self.conditions)
        });
        let mut labels = BTreeSet::from_iter(named.map(|it| it.label.as_str()));
        labels.pop_first().filter(|_| labels.is_empty())
    }

    /// Returns the outcome for a student when it is unclear which upload to mark: the reason, and
    /// each possible upload as a candidate to test.
    fn unclear_upload_outcome(
        &self,
        doubt: UnclearUploadReason,
        answer: &ProgramSelection,
    ) -> ProgramTestOutcome {
        let uploads = match doubt {
            UnclearUploadReason::UnclearAnswer => self.uploads.uploads.iter().rev().collect(),
            UnclearUploadReason::NewestHasNoProgram | UnclearUploadReason::UnknownUploadOrder => {
                self.uploads.candidate_uploads()
            }
        };
        let doubt = match doubt {
            UnclearUploadReason::UnclearAnswer => {
                &format!("`{}` does not name one of the uploads", answer.upload)
            }
            UnclearUploadReason::NewestHasNoProgram => "the newest upload has no program",
            UnclearUploadReason::UnknownUploadOrder if self.uploads.student.id.is_empty() => {
                "the referee cannot tell which upload is the newest (if the uploads are from two \
                 students, rename one upload)"
            }
            UnclearUploadReason::UnknownUploadOrder => {
                "the referee cannot tell which upload is the newest"
            }
        };
        let answers = uploads
            .iter()
            .map(|it| ProgramSelection { upload: it.label.clone(), ..answer.clone() });
        ProgramTestOutcome::Doubt {
            doubt: doubt.into(),
            explanation: doubt.into(),
            answers: answers.collect(),
        }
    }
}

/// Decides what to do when it is unclear how to call a student's Python function: test several
/// candidates, ask the teacher, or report a failure.
fn handle_unknown_calling_convention(
    UnknownCallingConvention { kind, summary, evidence }: UnknownCallingConvention,
    answer: &ProgramSelection,
) -> ProgramTestOutcome {
    let explanation = strip_bot_folder_prefixes(format!("{summary}.\n\n{evidence}").trim_end());
    let asks = |remedy: &str| {
        ProgramTestOutcome::NeedsTeacher(QuestionForTeacher {
            account: explanation.clone(),
            ..QuestionForTeacher::new(&summary, remedy)
        })
    };
    match kind {
        UnknownCallingConventionReason::TwoFormsFit(forms) => ProgramTestOutcome::Doubt {
            // The question's text does not name the function's parameters, so that more students
            // have the same question and the teacher can answer for all of them at once.
            doubt:
                "the function gives legal moves in two forms (ways of writing the board and the \
                 move), but chooses different moves in each"
                    .into(),
            explanation,
            answers: forms
                .map(|form| ProgramSelection { form: Some(form), ..answer.clone() })
                .into(),
        },
        UnknownCallingConventionReason::SeveralMethods(methods) => {
            let keywords = answer.function.find(' ').map_or("", |start| &answer.function[start..]);
            let with =
                |method: String| ProgramSelection { function: method + keywords, ..answer.clone() };
            ProgramTestOutcome::Doubt {
                doubt: summary,
                explanation,
                answers: methods.into_iter().map(with).collect(),
            }
        }
        UnknownCallingConventionReason::NeedsOtherBoardSize => {
            asks("If only this student used that board size, fill in `points`")
        }
        UnknownCallingConventionReason::NoFormFits { crash: Some(error), .. } => {
            ProgramTestOutcome::Fails(SubmissionFailure::new(
                SubmissionFailureStage::Playing,
                &format!("{error}\n\n{explanation}"),
            ))
        }
        UnknownCallingConventionReason::NoFormFits { crash: None, nearest: form }
        | UnknownCallingConventionReason::IgnoresDiscColours(form) => asks(&format!(
            "Fill in `points` with this student's mark. Or, to let the function play as it is, \
             set `form` to the board and move format that the assignment asked for, such as \
             `{form}`"
        )),
    }
}

/// Returns a sentence that lists the `working` choices of a student's program, as the teacher would
/// type them in `decisions.csv`.
fn describe_working_programs(working: &[ProgramSelection]) -> String {
    let answers = Vec::from_iter(working.iter().map(ProgramSelection::to_decisions_csv_cells));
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

impl ProgramSelection {
    /// Returns the answer that the teacher gave in `decision`. If the students wrote functions, the
    /// `program` cell may be `FILE.py`, `NAME` or `FILE.py:NAME`, and keyword arguments may follow
    /// the function's name.
    fn from_decision(decision: &TeacherDecision, conditions: &GameConditions) -> ProgramSelection {
        let program = decision.program.as_str();
        let keywords_start = program.find('=').and_then(|sign| program[..sign].rfind(' '));
        let (what, keywords) = program.split_at(keywords_start.unwrap_or(program.len()));
        let (file, name) = what.rsplit_once(':').unwrap_or(("", what));
        let names_a_function = matches!(conditions.driver, Some(Driver::Function(_)))
            && !name.to_lowercase().ends_with(".py")
            && PythonFunction::is_valid_name(name);
        let (file, function) = match names_a_function {
            true => (file, format!("{name}{keywords}")),
            false => (program, String::new()),
        };
        ProgramSelection {
            upload: decision.upload.clone(),
            file: file.into(),
            function,
            form: decision.form.clone(),
        }
    }

    /// Returns the cells of `decisions.csv` that would give this answer, each with its column
    /// title.
    fn to_decisions_csv_cells(&self) -> Vec<(&'static str, String)> {
        let colon = if self.file.is_empty() || self.function.is_empty() { "" } else { ":" };
        let cells = [
            ("upload", self.upload.clone()),
            ("program", format!("{}{colon}{}", self.file, self.function)),
            ("form", self.form.as_ref().map(BoardAndMoveFormat::to_string).unwrap_or_default()),
        ];
        cells.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }
}
