//! Prepares one bot to be launched: makes its working copy, builds it, lists its files and puts its
//! command line together.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::bot::Bot;
use super::files::declared::{files_to_check_for_changes, sandbox_readable_files};
use super::files::file_list::FileList;
use super::files::installed::is_system_path;
use super::files::names::path_for_file_list;
use super::files::original_files_watcher::{OriginalFilesWatcher, refresh_file_hashes};
use super::files::program_copy::{ProgramCopy, find_built_program_to_copy};
use super::files::python_hook;
use super::files::snapshotter::Snapshotter;
use super::files::tracker::{FileTracker, FileTrackerConfig, TrackerState};
use super::files::working_copy_factory::{BotInWorkingCopy, WorkingCopyFactory};
use super::language::{Language, is_c_header_file, is_interpreter, is_notebook};
use super::recipe::{BotFileScope, BotProgram, BotRecipe};
use super::setup_error::{bot_setup_error, prefix_error_with_setup_step};
use super::toolchain::installation::INTERPRETER_AND_BUILD_TOOL_NAMES;
use super::toolchain::tools::{CommandWithReadablePaths, Toolchain};
use super::{cache, seal};
use crate::base::files::{absolute_path_resolving_links, parent_folder, path_to_string, stem_of};
use crate::process::{ForkServerCommand, LaunchSpec, is_file_tracing_supported};

/// The result of preparing a bot: the command that starts it, and the tracker that checks its
/// files.
#[derive(Clone)]
pub struct PreparedLaunch {
    pub launch: LaunchSpec,
    pub tracker: Arc<FileTracker>,
    /// The name of a file whose hash differs from the one recorded in the bot's file list.
    pub changed_file: Option<String>,
}

/// Copies and builds `bot` as needed, and returns the command that starts it. Also records in the
/// bot's settings which interpreter was chosen.
pub fn prepare_launch(
    bot: &mut Bot,
    toolchain: &Toolchain,
    copy_factory: &mut WorkingCopyFactory,
) -> Result<PreparedLaunch> {
    let mut list = bot.files.clone();
    let checked_out = create_working_copy_if_needed(bot, &mut list, toolchain, copy_factory)?;
    let recipe = match &mut bot.program {
        BotProgram::Files(recipe) => recipe,
        BotProgram::Unusable(reason) => return Err(bot_setup_error!("{reason}")),
        BotProgram::Builtin(builtin) => {
            let referee = std::env::current_exe().context(
                "cannot find the referee's own program file, which runs the built-in bots. Run \
                 the command again, and reinstall the referee if this repeats",
            )?;
            let argv = vec![path_to_string(&referee), "builtin".into(), builtin.to_string()];
            let launch = LaunchSpec::new(argv, Path::new("/"));
            return Ok(PreparedLaunch { launch, tracker: Arc::default(), changed_file: None });
        }
    };
    let (copy_watcher, mut placed) = match checked_out {
        Some(BotInWorkingCopy { watcher, recipe }) => (Some(watcher), recipe),
        None => (None, recipe.clone()),
    };
    let copy = copy_watcher.as_ref().map(|watch| watch.copy.clone());
    let mut readable = Vec::from_iter(copy.iter().map(|copy| copy.folder.clone()));
    if recipe.snapshot.is_none() && recipe.layout.is_command_from_user() {
        readable.extend(sandbox_readable_files(recipe, toolchain)?);
    }
    if matches!(placed.layout, BotFileScope::Folder | BotFileScope::Workspace) {
        readable.push(placed.dir.clone());
    }
    let mut job = CommandWithReadablePaths::new(&placed, readable);
    let is_kept = list.kept_program.is_some();
    if let Some(build) = placed.build.clone().filter(|_| !is_kept) {
        (toolchain.on_build)();
        let writable = copy.as_ref().map_or(&placed.dir, |copy| &copy.folder);
        let step = match recipe.revision() {
            Some(revision) => format!("the build command, in commit {},", revision.short_commit()),
            None => "the build command".to_owned(),
        };
        toolchain
            .run_tool(&job, build, Some(writable))
            .map_err(|error| prefix_error_with_setup_step(error, &step))?;
        copy.iter().try_for_each(|copy| copy.mark_as_built())?;
    }

    let (mut program_copy, mut kept_name) = (None, None);
    if let Some((word, file)) = find_built_program_to_copy(recipe, is_kept)
        .filter(|it| copy.is_none() && (is_kept || it.1.is_file()))
    {
        let digest =
            list.kept_program.clone().map_or_else(|| copy_factory.store.add_file(&file), Ok)?;
        let kept = ProgramCopy::new(recipe, &file, &digest, &copy_factory.store)?;
        placed.command[word] = kept.path_as_command_argument();
        job.readable_paths.push(kept.copy_path.clone());
        (list.kept_program, program_copy) = (Some(digest), Some(kept));
        kept_name = Some(path_for_file_list(&recipe.dir, &recipe.project_folder(), &file));
    }
    build_command_line(&mut job, recipe, placed, toolchain)?;

    let has_unobserved_writes =
        toolchain.sandbox.is_none() && !toolchain.can_see_files_opened_by_bot(recipe);
    let declared = if recipe.snapshot.is_none() {
        files_to_check_for_changes(recipe, toolchain)?
    } else {
        BTreeSet::new()
    };
    let changed_file = refresh_file_hashes(
        &mut list,
        recipe,
        declared,
        has_unobserved_writes,
        kept_name.as_deref().filter(|_| is_kept),
    )?;
    if changed_file.is_some() && recipe.snapshot.is_none() {
        list.since = None;
    }
    // Source files of compiled languages are not watched: the bot runs from its build, so editing
    // them cannot affect the games.
    let is_compiled = |name: &Path| {
        Language::from_extension(name).is_some_and(Language::is_compiled) || is_c_header_file(name)
    };
    let watched = list.in_place.keys().filter(|name| {
        copy.is_none() && !is_compiled(name.as_ref()) && Some(*name) != kept_name.as_ref()
    });
    let originals_watcher = OriginalFilesWatcher::new(recipe, watched.cloned());
    let is_tool = |program: &Path| {
        is_interpreter(program)
            || is_system_path(program)
            || INTERPRETER_AND_BUILD_TOOL_NAMES.contains(&stem_of(program).as_str())
    };
    let own_folders = cache::cache_root_folder()
        .into_iter()
        .chain(toolchain.run_folder.map(absolute_path_resolving_links));
    let bot_folders = FileTrackerConfig {
        project: recipe.project_folder(),
        working_copy: copy.as_ref().map(|copy| copy.folder.clone()),
        ignored: own_folders.chain(program_copy.iter().map(|it| it.copy_path.clone())).collect(),
        verified_cache_folders: job
            .readable_paths
            .iter()
            .filter(|folder| seal::has_folder_inventory(folder))
            .cloned()
            .collect(),
        program_on_path: recipe.runner.clone().filter(|program| {
            !is_tool(program) && recipe.files_named_in_command().next().is_none()
        }),
        has_unobserved_writes,
    };
    let state = TrackerState {
        recipe: recipe.clone(),
        list,
        originals_watcher,
        copy_watcher,
        program_copy,
        first_problem: None,
    };
    let tracker = Arc::new(FileTracker::new(state, bot_folders));
    let mut launch = toolchain.sandboxed_launch(&job, None);
    if toolchain.can_see_files_opened_by_bot(recipe) {
        launch.observer = Some(tracker.clone());
        if !is_file_tracing_supported() {
            python_hook::install_audit_hook(
                &mut launch,
                copy.as_ref().map(|copy| copy.folder.as_path()),
            )?;
        }
    }
    Ok(PreparedLaunch { launch, tracker, changed_file })
}

/// Makes the working copy that the bot runs in. Returns `None` for a bot that runs from its
/// original folder.
fn create_working_copy_if_needed(
    bot: &Bot,
    list: &mut FileList,
    toolchain: &Toolchain,
    copy_factory: &mut WorkingCopyFactory,
) -> Result<Option<BotInWorkingCopy>> {
    let Some(recipe) = bot.recipe() else { return Ok(None) };
    let is_sandboxed = toolchain.sandbox.is_some();
    if let Some(snapshot) = &recipe.snapshot {
        list.since = snapshot.bot_join_time(list, &copy_factory.store);
        copy_factory
            .create_working_copy(recipe, snapshot, list, bot.checkpoint.is_some(), is_sandboxed)
            .map(Some)
    } else if recipe.command.is_empty() || !recipe.dir.is_dir() {
        Err(bot_setup_error!(
            "the bot's command is empty, or its folder {} no longer exists. Check the command, \
             or put the folder back",
            recipe.dir.display()
        ))
    } else if recipe.layout == BotFileScope::Loose || (is_sandboxed && recipe.build.is_some()) {
        // The bot runs from a temporary copy for one of two reasons: it is a single file among a
        // class's submissions, and must not import other students' files; or it has a sandboxed
        // build, which must not write to the user's files. The copy is not saved in the run folder,
        // so changes to the bot are detected by checking its original files.
        let (snapshot, list) = Snapshotter::keeping_submission_file_names(&copy_factory.store)
            .take_snapshot(bot, recipe, toolchain, None)?;
        copy_factory.create_working_copy(recipe, &snapshot, &list, false, is_sandboxed).map(Some)
    } else {
        Ok(None)
    }
}

/// Compiles the bot if needed, and stores its complete command line and environment in `job`.
/// `recipe` holds the bot's build and run settings. `placed` holds the same settings with the paths
/// that the bot really runs from, such as those in a copy of its project.
fn build_command_line(
    job: &mut CommandWithReadablePaths,
    recipe: &mut BotRecipe,
    mut placed: BotRecipe,
    toolchain: &Toolchain,
) -> Result<()> {
    let head = toolchain.resolve_program_command(job, &mut placed);
    recipe.runner = placed.runner;
    let mut head = head?;
    let mut driver_words = None;
    if let Some(function) = recipe.python_function() {
        if Language::from_extension(Path::new(&placed.command[0])) != Some(Language::Python) {
            return Err(bot_setup_error!(
                "{} is not a Python file, so the function `{}` cannot be called in it. Name a \
                 Python file, or enter the bot without a function name",
                placed.command[0],
                function.name
            ));
        }
        let (driver, call) = function.driver_command()?;
        job.readable_paths.push(parent_folder(&driver).to_owned());
        head.insert(head.len() - 1, path_to_string(&driver));
        driver_words = Some(head[..head.len() - 1].to_vec());
        head.extend(call);
    } else if is_notebook(Path::new(&placed.command[0])) {
        let file = &placed.command[0];
        return Err(bot_setup_error!(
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
    let may_fork = toolchain.sandbox.is_none() && !toolchain.conditions.restart;
    job.launch.fork_server = driver_words.filter(|_| may_fork).map(|argv| ForkServerCommand {
        argv,
        env: job.launch.env.clone(),
        import_timeout: toolchain.conditions.startup_time.0,
    });
    Ok(())
}
