//! Prepares one bot to be launched: makes its working copy, builds it, lists its files and puts its
//! command line together.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::bot::Bot;
use super::files::check_out::{CheckedOut, Copier};
use super::files::declared::{files_in_place, visible_files};
use super::files::in_place::{PlaceWatch, refresh};
use super::files::installed::is_system;
use super::files::kept_program::{KeptProgram, program_to_keep};
use super::files::list::FileList;
use super::files::names::name_in_list;
use super::files::python_hook;
use super::files::snapshotter::Snapshotter;
use super::files::tracker::{BotFolders, FileTracker, Watches};
use super::language::{Language, is_header, is_interpreter, is_notebook};
use super::recipe::{BotRecipe, Layout, Program};
use super::toolchain::installation::TOOLS;
use super::toolchain::tools::{Job, Toolchain};
use super::unfit::{explain, unfit};
use super::{cache, seal};
use crate::base::files::{folder_of, real_path, stem_of, text_of};
use crate::process::{ForkServerCommand, Launch, sees_every_open};

/// The result of preparing a bot: the command that starts it, and the tracker that checks its
/// files.
#[derive(Clone)]
pub struct PendingCommand {
    pub launch: Launch,
    pub tracker: Arc<FileTracker>,
    /// The name of a file whose hash differs from the one recorded in the bot's file list.
    pub changed_file: Option<String>,
}

/// Copies and builds `bot` as needed, and returns the command that starts it. Also records in the
/// bot's recipe which interpreter was chosen.
pub fn prepare(
    bot: &mut Bot,
    toolchain: &Toolchain,
    copier: &mut Copier,
) -> Result<PendingCommand> {
    let mut list = bot.files.clone();
    let checked_out = check_out(bot, &mut list, toolchain, copier)?;
    let recipe = match &mut bot.program {
        Program::Files(recipe) => recipe,
        Program::Unusable(reason) => return Err(unfit!("{reason}")),
        Program::Builtin(builtin) => {
            let referee =
                std::env::current_exe().context("cannot find the referee's own program")?;
            let argv = vec![text_of(&referee), "builtin".into(), builtin.to_string()];
            let launch = Launch::new(argv, Path::new("/"));
            return Ok(PendingCommand { launch, tracker: Arc::default(), changed_file: None });
        }
    };
    let (in_copy, mut placed) = match checked_out {
        Some(CheckedOut { watch, recipe }) => (Some(watch), recipe),
        None => (None, recipe.clone()),
    };
    let copy = in_copy.as_ref().map(|watch| watch.copy.clone());
    let mut readable = Vec::from_iter(copy.iter().map(|copy| copy.folder.clone()));
    if recipe.snapshot.is_none() && recipe.layout.is_users_own() {
        readable.extend(visible_files(recipe, toolchain)?);
    }
    if matches!(placed.layout, Layout::Folder | Layout::Workspace) {
        readable.push(placed.dir.clone());
    }
    let mut job = Job::new(&placed, readable);
    let is_kept = list.kept_program.is_some();
    if let Some(build) = placed.build.clone().filter(|_| !is_kept) {
        (toolchain.on_build)();
        let writable = copy.as_ref().map_or(&placed.dir, |copy| &copy.folder);
        toolchain
            .run_tool(&job, build, Some(writable))
            .map_err(|error| explain(error, "its build command"))?;
        copy.iter().try_for_each(|copy| copy.seal())?;
    }

    let (mut kept_program, mut kept_name) = (None, None);
    if let Some((word, file)) =
        program_to_keep(recipe, is_kept).filter(|it| copy.is_none() && (is_kept || it.1.is_file()))
    {
        let digest = list.kept_program.clone().map_or_else(|| copier.store.add(&file), Ok)?;
        let kept = KeptProgram::new(recipe, &file, &digest, &copier.store)?;
        placed.command[word] = kept.word();
        job.readable.push(kept.copy.clone());
        (list.kept_program, kept_program) = (Some(digest), Some(kept));
        kept_name = Some(name_in_list(&recipe.dir, &recipe.project(), &file));
    }
    word_command(&mut job, recipe, placed, toolchain)?;

    let is_blind = toolchain.confinement.is_none() && !toolchain.observes(recipe);
    let declared = if recipe.snapshot.is_none() {
        files_in_place(recipe, toolchain)?
    } else {
        BTreeSet::new()
    };
    let changed_file =
        refresh(&mut list, recipe, declared, is_blind, kept_name.as_deref().filter(|_| is_kept))?;
    if changed_file.is_some() && recipe.snapshot.is_none() {
        list.since = None;
    }
    // Source files of compiled languages are not watched: the bot runs from its build, so editing
    // them cannot affect the games.
    let is_compiled =
        |name: &Path| Language::of(name).is_some_and(Language::is_compiled) || is_header(name);
    let watched = list.in_place.keys().filter(|name| {
        copy.is_none() && !is_compiled(name.as_ref()) && Some(*name) != kept_name.as_ref()
    });
    let in_place = PlaceWatch::new(recipe, watched.cloned());
    let is_tool = |program: &Path| {
        is_interpreter(program) || is_system(program) || TOOLS.contains(&stem_of(program).as_str())
    };
    let own_folders = cache::root().into_iter().chain(toolchain.run_folder.map(real_path));
    let bot_folders = BotFolders {
        project: recipe.project(),
        copy: copy.as_ref().map(|copy| copy.folder.clone()),
        ignored: own_folders.chain(kept_program.iter().map(|it| it.copy.clone())).collect(),
        sealed: job.readable.iter().filter(|folder| seal::is_sealed(folder)).cloned().collect(),
        program: recipe
            .runner
            .clone()
            .filter(|program| !is_tool(program) && recipe.named_files().next().is_none()),
        is_blind,
    };
    let watches =
        Watches { recipe: recipe.clone(), list, in_place, in_copy, kept_program, trouble: None };
    let tracker = Arc::new(FileTracker::new(watches, bot_folders));
    let mut launch = toolchain.confine(&job, None);
    if toolchain.observes(recipe) {
        launch.observer = Some(tracker.clone());
        if !sees_every_open() {
            python_hook::attach(&mut launch, copy.as_ref().map(|copy| copy.folder.as_path()))?;
        }
    }
    Ok(PendingCommand { launch, tracker, changed_file })
}

/// Makes the working copy that the bot runs in. Returns `None` for a bot that runs from its
/// original folder.
fn check_out(
    bot: &Bot,
    list: &mut FileList,
    toolchain: &Toolchain,
    copier: &mut Copier,
) -> Result<Option<CheckedOut>> {
    let Some(recipe) = bot.recipe() else { return Ok(None) };
    let is_sandboxed = toolchain.confinement.is_some();
    if let Some(snapshot) = &recipe.snapshot {
        list.since = snapshot.time_of_entry(list, &copier.store);
        copier.check_out(recipe, snapshot, list, bot.checkpoint.is_some(), is_sandboxed).map(Some)
    } else if recipe.command.is_empty() || !recipe.dir.is_dir() {
        Err(unfit!(
            "the bot's command is empty, or its folder {} no longer exists",
            recipe.dir.display()
        ))
    } else if recipe.layout == Layout::Loose || (is_sandboxed && recipe.build.is_some()) {
        // A copy is needed because a single file in a class folder must not import other students'
        // files, and a sandboxed build must not write to the user's files. The run does not store
        // this snapshot, and checks the original files instead.
        let (snapshot, list) =
            Snapshotter::for_one_bot(&copier.store).take(bot, recipe, toolchain, None)?;
        copier.check_out(recipe, &snapshot, &list, false, is_sandboxed).map(Some)
    } else {
        Ok(None)
    }
}

/// Compiles the bot if needed, and stores its complete command line and environment in `job`.
/// `placed` is `recipe` with the paths that the bot really runs from, such as those of its copy.
fn word_command(
    job: &mut Job,
    recipe: &mut BotRecipe,
    mut placed: BotRecipe,
    toolchain: &Toolchain,
) -> Result<()> {
    let head = toolchain.head_of_command(job, &mut placed);
    recipe.runner = placed.runner;
    let mut head = head?;
    let mut driver_words = None;
    if let Some(function) = recipe.function() {
        if Language::of(Path::new(&placed.command[0])) != Some(Language::Python) {
            return Err(unfit!(
                "{} is not a Python file, so the function `{}` cannot be called in it",
                placed.command[0],
                function.name
            ));
        }
        let (driver, call) = function.driver_command()?;
        job.readable.push(folder_of(&driver).to_owned());
        head.insert(head.len() - 1, text_of(&driver));
        driver_words = Some(head[..head.len() - 1].to_vec());
        head.extend(call);
    } else if is_notebook(Path::new(&placed.command[0])) {
        let file = &placed.command[0];
        return Err(unfit!(
            "{file} is a notebook, which cannot run as a program. Name the function that chooses \
             a move, as in {file}:choose"
        ));
    }
    job.launch.argv = [&head, &placed.command[1..]].concat();
    // Without unbuffered output, the replies of a Python bot that forgets to flush would never
    // arrive.
    job.launch.env.entry("PYTHONUNBUFFERED".into()).or_insert("1".into());
    if let Some(seed) = &toolchain.conditions.python_hash_seed {
        job.launch.env.entry("PYTHONHASHSEED".into()).or_insert(seed.clone());
    }
    let may_fork = toolchain.confinement.is_none() && !toolchain.conditions.restart;
    job.launch.fork_server = driver_words.filter(|_| may_fork).map(|argv| ForkServerCommand {
        argv,
        env: job.launch.env.clone(),
        patience: toolchain.conditions.startup_time.0,
    });
    Ok(())
}
