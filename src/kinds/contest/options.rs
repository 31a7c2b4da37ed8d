//! Defines the options that ask for a Swiss or knockout tournament.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::settings::{ContestFormat, ContestSettings};
use crate::base::error::refuse;
use crate::base::files::parent_folder;
use crate::base::text::truncate_with_ellipsis;
use crate::bots::Bot;
use crate::game::BotId;
use crate::report::terminal::console;
use crate::session::options::{fill_unset_from, resolve_config_path};
use crate::session::{RunKindRegistry, RunRequest};

// The options that ask for a Swiss or knockout tournament. This is not a doc comment, because clap
// could show a doc comment in `--help`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ContestOptions {
    /// Play a Swiss tournament of N stages, in which bots with equal points play each other
    #[arg(long, value_name = "N")]
    swiss: Option<u32>,
    /// Play a knockout tournament, in which the winner of each match advances
    #[arg(long)]
    knockout: bool,
    /// Seed --swiss or --knockout by the standings of an earlier run [default: the order in which
    /// the bots are given]
    #[arg(long, value_name = "RUN")]
    seeding: Option<PathBuf>,
}

impl ContestOptions {
    /// Returns the settings of the Swiss or knockout tournament that these flags, or else
    /// `referee.toml`, ask for. Returns `None` if neither asks for one. `plain_flag` names a given
    /// flag that only a round robin accepts.
    pub fn into_settings(
        mut self,
        plain_flag: Option<&str>,
        request: &RunRequest,
        bots: &[Bot],
    ) -> Result<Option<ContestSettings>> {
        let file: ContestOptions = request.config.parse_run_kind_options()?;
        if self.swiss.is_none() && !self.knockout && plain_flag.is_none() {
            fill_unset_from!(self from file: swiss; knockout);
        }
        let (flag, system) = match self.swiss {
            Some(stages) => ("--swiss", ContestFormat::Swiss { stages }),
            None if self.knockout => ("--knockout", ContestFormat::Knockout),
            None if self.seeding.is_some() => {
                refuse!("--seeding has no effect without --swiss or --knockout. Add one of them.")
            }
            None => return Ok(None),
        };
        let both = (self.swiss.is_some() && self.knockout).then_some("--knockout");
        if let Some(other) = both.or(plain_flag) {
            refuse!(
                "{flag} chooses each stage's games from the earlier results, so it cannot be combined with {other}. Drop one of them."
            );
        }
        let mut seeding: Vec<BotId> = BotId::all(bots.len()).collect();
        if let Some(run) = self.seeding.or(file
            .seeding
            .map(|path| resolve_config_path(path, parent_folder(&request.config.path))))
        {
            let places = ranks_in_earlier_run(&run, bots, request.kinds)?;
            seeding.sort_by_key(|&bot| places[bot].unwrap_or(usize::MAX));
        }
        let stored =
            request.manifest_of_resumed_run()?.map(|it| it.settings.kind.read::<ContestSettings>());
        let looks_ahead = !matches!(stored, Some(Ok(ContestSettings { looks_ahead: false, .. })));
        Ok(Some(ContestSettings { system, seeding, looks_ahead }))
    }
}

/// Returns the position of each of `bots` in the standings of the run in `folder`, or `None` for a
/// bot that did not play there. If that run is a league, a bot's latest version is used.
fn ranks_in_earlier_run(
    folder: &Path,
    bots: &[Bot],
    kinds: RunKindRegistry,
) -> Result<Vec<Option<usize>>> {
    let run = kinds.open_run(folder)?;
    let (run_state, _) = kinds.read_run_state(&run)?;
    let view = run_state.results_view(&run);
    if !view.is_complete() {
        console::warn(format!(
            "the run {} is not finished, so the seeding (the bots' starting order) is based only \
             on the games that it has played so far",
            folder.display()
        ));
    }
    let presentation = kinds.results_for_report(view)?;
    let standings = presentation.rankings(view.tally)?.standings;
    let place = |bot: &Bot| {
        let is_it =
            |other: &Bot| other.name == bot.name || other.name_without_version() == bot.name;
        // A bot is looked up in the earlier run not only by name but also by its command and
        // folder, because its name differs if one of the two runs uses pseudonyms.
        let has_its_files = |other: &Bot| {
            let recipes = other.recipe().zip(bot.recipe());
            recipes.is_some_and(|(one, two)| (&one.dir, &one.command) == (&two.dir, &two.command))
        };
        let earlier = || run.manifest.bots.iter();
        let graded =
            bot.submission.as_ref().and_then(|it| presentation.bot_of_student(&it.students[0]));
        let id = graded.or_else(|| {
            earlier().rposition(is_it).or_else(|| earlier().rposition(has_its_files)).map(BotId)
        })?;
        standings.iter().position(|standing| standing.bot == id)
    };
    let places: Vec<Option<usize>> = bots.iter().map(place).collect();
    let missing: Vec<&str> = bots
        .iter()
        .zip(&places)
        .filter(|(_, place)| place.is_none())
        .map(|(bot, _)| bot.name.as_str())
        .collect();
    if missing.len() == bots.len() {
        refuse!(
            "none of these bots played in {}. Give --seeding a run in which the bots have the same names.",
            folder.display()
        );
    }
    if !missing.is_empty() {
        console::warn(format!(
            "these bots are seeded last (put at the end of the starting order), since they are not \
             in the run {}: {}",
            folder.display(),
            truncate_with_ellipsis(&missing.join(", "), 300)
        ));
    }
    Ok(places)
}
