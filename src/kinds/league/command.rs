//! Implements `referee league`, which adds new and changed bots to a long-running league and plays
//! games until they are rated.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use super::editor::LeagueEditor;
use super::entries::{expand_checkpoint_placeholders, inherit_drivers_from_earlier_versions};
use super::settings::LeagueSettings;
use crate::base::error::{bad_input, refuse};
use crate::base::text::shell_quoted_path;
use crate::classes::ExpectedFolderContents;
use crate::classes::anonymity::PseudonymTable;
use crate::engine::builtin::Builtin;
use crate::game::BotId;
use crate::report::terminal::console;
use crate::report::wording::describe_play_conditions;
use crate::runner::{ChangedFilesPolicy, RunPlan};
use crate::session::kind::{read_run_kind_settings, serialize_run_kind_settings};
use crate::session::options::DEFAULT_ELO_MARGIN_OF_ERROR;
use crate::session::play::play_run;
use crate::session::request::print_run_header;
use crate::session::roster::copy_graded_submission_files;
use crate::session::{ExitStatus, RunArguments, RunKindRegistry, RunKindSubcommand};
use crate::store::{LockedRunFolder, Manifest, Run};

/// Add new and changed bots to a long-running league, and play until they are rated
#[derive(Parser)]
#[group(skip)]
#[command(name = "league")]
#[command(
    mut_arg("rounds", |rounds| rounds.help("The most pairs of games to play this time")),
    mut_arg("out", |out| out.hide(true)),
    mut_arg("carry_on", |carry_on| carry_on.hide(true)),
    mut_arg("keep_going", |keep_going| keep_going.hide(true)),
    mut_arg("allow_changed", |allow_changed| allow_changed.hide(true))
)]
pub struct Arguments {
    /// The league's folder. A new or empty folder starts a new league
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Bots, written as for a tournament. Only those that are new or have changed are added
    #[arg(value_name = "BOT", value_hint = clap::ValueHint::AnyPath)]
    bots: Vec<String>,
    /// Play until each current bot's rating is known to within this many Elo, with 95% confidence
    #[arg(long, value_name = "ELO", default_value_t = DEFAULT_ELO_MARGIN_OF_ERROR, allow_negative_numbers = true)]
    within: f64,
    /// Add a version for each matching file or folder, whose path replaces {} in the bot's command;
    /// {step} in GLOB matches the training step
    #[arg(long, value_name = "GLOB")]
    each: Option<String>,
    /// Stop a bot from playing: all its versions, or one such as mine#2; can be repeated
    #[arg(long, value_name = "NAME")]
    retire: Vec<String>,
    /// Shift all ratings, from now on, so that the version NAME is rated ELO
    #[arg(long, value_name = "NAME=ELO")]
    anchor: Option<String>,
    #[command(flatten)]
    shared: RunArguments,
}

impl RunKindSubcommand for Arguments {
    fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus> {
        let Arguments { folder: path, bots, within, each, retire, anchor, shared } = self;
        if shared.run.out.is_some() || shared.run.carry_on {
            refuse!("a league always continues in its own folder. Drop --out and --continue.");
        }
        let rounds = shared.run.rounds;
        let (folder, stored_manifest) = open_or_create_league(&path, kinds)?;
        let before = match &stored_manifest {
            None => LeagueSettings::default(),
            Some(stored) => read_run_kind_settings(stored)?.ok_or_else(|| {
                bad_input!(
                    "{folder} holds {kind_of_run}, not a league. Name the folder of a league, or a \
                     new folder to start a league in.",
                    folder = path.display(),
                    kind_of_run = stored.rules.kind_name
                )
            })?,
        };
        let mut request = shared.load(kinds)?;
        stored_manifest
            .iter()
            .try_for_each(|stored| request.inherit_stored_game_conditions(stored))?;
        request.run.rounds = rounds;
        request.run.out = Some(path.clone());
        request.run.carry_on = true;

        // If the command names no bots, a new league takes the bots in `referee.toml`, but an
        // existing league gets no new bots.
        let is_unasked = bots.is_empty() && stored_manifest.is_some();
        let mut entries =
            if is_unasked { Vec::new() } else { request.bot_specs_for_arguments(&bots) };
        let old_bots =
            stored_manifest.as_ref().map(|stored| stored.bots.clone()).unwrap_or_default();
        inherit_drivers_from_earlier_versions(
            &mut entries,
            &before,
            &old_bots,
            &request.conditions,
        )?;
        if let Some(pattern) = &each {
            entries = expand_checkpoint_placeholders(
                entries,
                pattern,
                &before,
                &old_bots,
                &PseudonymTable::load_or_new(Some(&path))?,
                request.run.anonymize,
            )?;
        }
        entries.iter_mut().for_each(|entry| entry.is_version = true);
        let named =
            request.load_roster(&entries, ExpectedFolderContents::SeveralBots, Some(&path))?;
        named.notes().for_each(console::print_note);
        let (mut settings, book) =
            request.build_settings(&LeagueSettings { within, ..before.clone() }, None)?;
        if let Some(stored) = &stored_manifest {
            // A league's settings normally cannot change, but `--sandbox` may be turned on later,
            // because untrusted code from students may be added at any time. The stored settings
            // are updated first so that the comparison below allows this.
            let mut stored_settings = stored.settings.clone();
            stored_settings.conditions.sandbox |= settings.conditions.sandbox;
            if let Some(difference) =
                request.reconcile_with_stored_settings(&mut settings, &stored_settings)
            {
                refuse!(
                    "the league in {} differs in its {difference}, which cannot change after a league is created. The league uses: {}. Leave that option out, or start another league.",
                    path.display(),
                    describe_play_conditions(stored).join(", ")
                );
            }
        }
        let mut editor = LeagueEditor::new(LeagueSettings { within, ..before.clone() }, old_bots)?;
        if before.call.is_some_and(|call| call.games.is_some() && call.rounds.is_none()) {
            editor.league.to_place.clear();
        }
        copy_graded_submission_files(&named.bots, folder.path())?;
        let skipped =
            editor.add_new_and_changed_bots(named, &settings.conditions, folder.path())?;
        retire.iter().try_for_each(|name| editor.retire_bot_or_version(name))?;
        anchor.iter().try_for_each(|anchor| editor.set_rating_anchor(anchor))?;
        for id in stored_manifest.iter().flat_map(|stored| stored.bots.len()..editor.bots.len()) {
            console::print_result(editor.describe_new_version(BotId(id), folder.path())?)?;
        }
        let LeagueEditor { mut league, bots, .. } = editor;
        if bots.len() < 2 {
            let able =
                bots.first().map_or("none can".into(), |bot| format!("only {} can", bot.name));
            let fix = if skipped.is_empty() {
                "Name more bots after the league's folder"
            } else {
                "Fix the bots that were left out, or name others"
            };
            refuse!("a new league needs at least two bots that can play, but {able}. {fix}.");
        }
        // If the previous `referee league` command was interrupted and this one changes nothing in
        // the league but its anchor, the previous plan of games is continued. The same games are
        // then played as without the interruption.
        let is_same_call = LeagueSettings { anchor: before.anchor, ..league.clone() } == before;
        league.call = before.call.filter(|call| is_same_call && call.games.is_none());
        settings.kind = serialize_run_kind_settings(&league)?;

        let mut manifest = Manifest::new(settings, bots);
        manifest.skipped = skipped;
        manifest.key = request.pseudonym_key;
        manifest.rules = kinds.run_kind_properties(&manifest)?;
        if stored_manifest.is_none() {
            print_run_header(&manifest, "in a new league")?;
        }
        let book = book.filter(|_| stored_manifest.is_none());
        let changed_files = ChangedFilesPolicy::RefuseIfPlaying;
        play_run(
            RunPlan { folder, manifest, stored_manifest, book, changed_files },
            &request.execution,
            kinds,
        )
    }
}

/// Locks the league's folder and reads its manifest, or creates the folder for a new league, which
/// has no manifest yet.
fn open_or_create_league(
    path: &Path,
    kinds: RunKindRegistry,
) -> Result<(LockedRunFolder, Option<Manifest>)> {
    if Run::exists_in(path) {
        return kinds.lock_run(path).map(|(folder, stored)| (folder, Some(stored)));
    }
    let names_a_bot = path.to_str().is_some_and(Builtin::is_builtin_name) && !path.exists();
    if path.is_file() || names_a_bot || LockedRunFolder::is_nonempty_and_never_locked(path) {
        refuse!(
            "{} is neither a league nor an empty folder. Name the league's folder first, as in `referee league ladder {}`.",
            path.display(),
            shell_quoted_path(path)
        );
    }
    Ok((LockedRunFolder::create(Some(path))?, None))
}
