//! The last step for one bot: checks it out, builds it, lists its files and words its command.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::files::check_out::CheckedOut;
use super::files::installed::is_system;
use super::files::ledger::FileLedger;
use super::files::list::FileList;
use super::files::mirror::Mirror;
use super::files::python_hook;
use super::files::tracker::{Surroundings, Tracker};
use super::files::version::refresh;
use super::language::{Language, is_header, is_interpreter, is_notebook};
use super::recipe::{Layout, Program, Recipe, Snapshot};
use super::toolchain::installation::TOOLS;
use super::toolchain::tools::{Job, Toolchain};
use super::unfit::{explain, unfit};
use super::{cache, seal};
use crate::base::files::{folder_of, real_path, stem_of, text_of};
use crate::process::{Launch, sees_every_open};

#[derive(Clone)]
pub struct Prepared {
    pub launch: Launch,
    pub tracker: Arc<Tracker>,
    /// A file that was not as the bot's list had it.
    pub changed_file: Option<String>,
}

impl Toolchain<'_> {
    /// Notes in `program` which interpreter was chosen.
    pub fn prepare(&self, program: &mut Program, list: FileList) -> Result<Prepared> {
        match program {
            Program::Builtin(builtin) => {
                let referee =
                    std::env::current_exe().context("cannot find the referee's own program")?;
                let argv = vec![text_of(&referee), "builtin".into(), builtin.to_string()];
                Ok(Prepared {
                    launch: Launch::new(argv, Path::new("/")),
                    tracker: Arc::default(),
                    changed_file: None,
                })
            }
            Program::Files(recipe) => self.prepare_recipe(recipe, list),
            Program::Unusable(reason) => Err(unfit!("{reason}")),
        }
    }

    fn prepare_recipe(&self, recipe: &mut Recipe, mut list: FileList) -> Result<Prepared> {
        let checked_out = self.check_out(recipe, &list)?;
        let runs_in_place = checked_out.is_none();
        let (mut job, mirror) = self.build(recipe, checked_out)?;
        // A Python bot that forgets to flush would otherwise never be heard.
        job.launch.env.entry("PYTHONUNBUFFERED".into()).or_insert("1".into());
        if let Some(seed) = self.python_hash_seed {
            job.launch.env.entry("PYTHONHASHSEED".into()).or_insert(seed.into());
        }

        let writes_unseen = self.confinement.is_none() && !self.observes(recipe);
        let declared =
            if recipe.snapshot.is_none() { self.declared_files(recipe)? } else { BTreeSet::new() };
        let changed_file = refresh(&mut list, recipe, declared, writes_unseen)?;
        if changed_file.is_some() && recipe.snapshot.is_none() {
            list.since = None;
        }
        // A source that has been compiled can be edited freely, since its build plays on.
        let is_compiled = |name: &str| {
            Language::of(Path::new(name)).is_some_and(Language::is_compiled)
                || is_header(Path::new(name))
        };
        let watched = list
            .in_place
            .keys()
            .filter(|name| runs_in_place && !is_compiled(name))
            .cloned()
            .collect();
        let ledger = FileLedger::new(recipe.clone(), list, mirror, watched);
        if let Some(mirror) = ledger.mirror.as_ref().filter(|_| !ledger.list.is_unobserved) {
            mirror.add_links(&ledger.absent())?;
        }
        let is_tool = |program: &Path| {
            is_interpreter(program)
                || is_system(program)
                || TOOLS.contains(&stem_of(program).as_str())
        };
        let surroundings = Surroundings {
            project: recipe.project(),
            ignored: cache::root().into_iter().chain(self.run_folder.map(real_path)).collect(),
            sealed: job.readable.iter().filter(|folder| seal::is_sealed(folder)).cloned().collect(),
            program: recipe
                .runner
                .clone()
                .filter(|program| !is_tool(program) && recipe.named_files().next().is_none()),
            writes_unseen,
        };
        let tracker = Arc::new(Tracker::new(ledger, surroundings));
        let mut launch = self.confine(&job, None);
        if self.observes(recipe) {
            launch.observer = Some(tracker.clone());
            if !sees_every_open() {
                python_hook::attach(&mut launch)?;
            }
        }
        Ok(Prepared { launch, tracker, changed_file })
    }

    /// Runs its build and its compiler, unless its copy has been built before.
    fn build(
        &self,
        original: &mut Recipe,
        checked_out: Option<CheckedOut>,
    ) -> Result<(Job, Option<Mirror>)> {
        let (copy, mut recipe, mirror) = match checked_out {
            Some(CheckedOut { copy, recipe, mirror }) => (Some(copy), recipe, mirror),
            None => (None, original.clone(), None),
        };
        let mut readable: Vec<_> = copy.iter().map(|copy| copy.folder.clone()).collect();
        if original.snapshot.is_none() && recipe.layout.is_users_own() {
            readable.extend(self.visible_files(original)?);
        }
        if matches!(recipe.layout, Layout::Folder | Layout::Workspace) {
            readable.push(recipe.dir.clone());
        }
        let mut job = Job::new(&recipe, readable);
        let is_built =
            original.snapshot.is_some() && copy.as_ref().is_some_and(|copy| copy.is_ready);
        if let Some(build) = recipe.build.clone().filter(|_| !is_built) {
            (self.on_build)();
            let writable = copy.as_ref().map_or(&recipe.dir, |copy| &copy.folder);
            self.run_tool(&job, build, Some(writable))
                .map_err(|error| explain(error, "its build command"))?;
        }
        if let Some(copy) = copy.filter(|_| !is_built) {
            copy.seal()?;
        }
        let arguments = recipe.command.get(1..).unwrap_or_default().to_vec();
        let is_compiled =
            Language::of(Path::new(&recipe.command[0])).is_some_and(Language::is_compiled);
        if let Some(snapshot) = original.snapshot.as_ref().filter(|it| it.grows && is_compiled) {
            // A copy that grows has a new place for each version, where nothing would be compiled yet.
            let fixed = Snapshot { grows: false, ..snapshot.clone() };
            let sources = self.copy_snapshot(original, &fixed, &FileList::default())?;
            sources.copy.seal()?;
            recipe = sources.recipe;
        }
        let dir = std::mem::replace(&mut job.launch.dir, recipe.dir.clone());
        let head = self.head_of_command(&mut job, &mut recipe);
        original.runner = recipe.runner;
        job.launch.dir = dir;
        let mut head = head?;
        if let Some(function) = original.function() {
            if Language::of(Path::new(&recipe.command[0])) != Some(Language::Python) {
                return Err(unfit!(
                    "{} is no Python file, so it has no function `{}`",
                    recipe.command[0],
                    function.name
                ));
            }
            let (driver, call) = function.driver_command()?;
            job.readable.push(folder_of(&driver).to_owned());
            head.insert(head.len() - 1, text_of(&driver));
            head.extend(call);
        } else if is_notebook(Path::new(&recipe.command[0])) {
            let file = &recipe.command[0];
            return Err(unfit!("{file} is a notebook. Name its function, as in {file}:choose"));
        }
        job.launch.argv = [head, arguments].concat();
        Ok((job, mirror))
    }
}
