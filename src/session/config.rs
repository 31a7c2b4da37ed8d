//! Reads the config file `referee.toml`, which holds `[[bot]]` tables and any of a run's options,
//! each under the name of its flag.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;
use toml::de::DeTable;

use super::kind::{RunKindOptionGroup, RunKindRegistry};
use super::openings::OpeningOptions;
use super::options::{ExecutionOptions, GameOptions, RunOptions};
use super::roster::choose_programs_with_progress_notice;
use crate::base::error::refuse;
use crate::base::files::parent_folder;
use crate::base::text::{closest_spelling, escape_control_characters, truncate_with_ellipsis};
use crate::base::toml_file::TomlFile;
use crate::bots::roster::BotSpec;
use crate::bots::{Bot, GameConditions};
use crate::classes::{ExpectedFolderContents, find_roster};
use crate::report::terminal::console;

pub const DEFAULT_CONFIG_FILE: &str = "referee.toml";

/// The `--config` flag, which names the config file.
#[derive(Args)]
pub struct ConfigFileFlag {
    /// A TOML file of options and [[bot]] tables; flags override it [default: referee.toml, if
    /// present]
    #[arg(long, value_name = "FILE", help_heading = None)]
    config: Option<PathBuf>,
}

/// The options and bots in a config file such as `referee.toml`. It is empty if there is no file.
#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    pub run: RunOptions,
    pub running: ExecutionOptions,
    pub openings: OpeningOptions,
    /// The file's text, from which each kind of run parses its own options.
    text: String,
    game: GameOptions,
    pub bots: Vec<BotSpec>,
}

impl ConfigFileFlag {
    /// Reads the file that `--config` names, or else `referee.toml` if it exists.
    pub fn load(&self, kinds: RunKindRegistry) -> Result<Config> {
        match &self.config {
            None if !Path::new(DEFAULT_CONFIG_FILE).exists() => Ok(Config::default()),
            named => Config::parse(
                &TomlFile::read(named.as_deref().unwrap_or(Path::new(DEFAULT_CONFIG_FILE)))?,
                kinds,
            ),
        }
    }
}

impl Config {
    /// Parses a config file, and returns an error for any unknown or misplaced key.
    pub fn parse(file: &TomlFile, kinds: RunKindRegistry) -> Result<Config> {
        #[derive(Deserialize)]
        struct BotSpecList {
            #[serde(default)]
            bot: Vec<BotSpec>,
        }
        let groups: Vec<&RunKindOptionGroup> =
            kinds.0.iter().flat_map(|kind| &kind.options).collect();
        let options = allowed_config_keys(&groups);
        refuse_unknown_keys(file, &options)?;
        refuse_misplaced_keys(file, &options)?;
        groups.iter().try_for_each(|group| (group.check)(file))?;
        let BotSpecList { bot: mut bots } = file.parse()?;
        bots.iter_mut().for_each(|entry| entry.base = parent_folder(&file.path).to_owned());
        Ok(Config {
            path: file.path.clone(),
            run: file.parse()?,
            running: file.parse()?,
            openings: file.parse()?,
            text: file.text.clone(),
            game: file.parse()?,
            bots,
        })
    }

    /// Parses from the config file the options `O`, which are specific to one kind of run.
    pub fn parse_run_kind_options<O: DeserializeOwned>(&self) -> Result<O> {
        TomlFile { path: self.path.clone(), text: self.text.clone() }.parse()
    }

    /// Returns the conditions of play, taking each from `flags` or else from the config file.
    pub fn game_conditions(&self, flags: GameOptions) -> Result<GameConditions> {
        self.game_conditions_with_fallbacks(flags, [])
    }

    /// Returns the conditions of play, taking each from `flags`, or else from the config file, or
    /// else from the first of `fallbacks` that sets it.
    pub fn game_conditions_with_fallbacks(
        &self,
        mut flags: GameOptions,
        fallbacks: impl IntoIterator<Item = GameOptions>,
    ) -> Result<GameConditions> {
        flags.fill_unset_from(self.game.clone(), parent_folder(&self.path));
        fallbacks.into_iter().for_each(|options| flags.fill_unset_from(options, Path::new(".")));
        flags.to_game_conditions()
    }

    /// Returns the bot entry for a `BOT` argument on the command line. The argument may be the name
    /// of a `[[bot]]` table in the config file.
    pub fn bot_spec_for_argument(&self, argument: &str) -> BotSpec {
        BotSpec::from_argument_or_config_table(argument, &self.bots)
    }

    /// Returns the bot that `argument` names, for commands that take exactly one bot.
    pub fn resolve_single_bot(&self, argument: &str, conditions: &GameConditions) -> Result<Bot> {
        resolve_single_bot(self.bot_spec_for_argument(argument), argument, conditions)
    }
}

/// Returns the bot that `entry` names, or an error if it names several. `argument` is the entry as
/// the user typed it, for the error message.
pub fn resolve_single_bot(
    entry: BotSpec,
    argument: &str,
    conditions: &GameConditions,
) -> Result<Bot> {
    let mut roster = find_roster(&[entry], conditions, ExpectedFolderContents::OneBot)?;
    if roster.bots.len() == 1 {
        choose_programs_with_progress_notice(&mut roster, conditions)?;
        roster.notes().for_each(console::print_note);
    }
    match roster.bots.len() {
        1 => Ok(roster.bots.remove(0)),
        bots => refuse!(
            "{argument} holds {bots} bots, but only one is needed for this command. Name one bot's file."
        ),
    }
}

/// Returns the keys that a config file may have. They are taken from the names of the flags, so
/// keys and flags always match.
fn allowed_config_keys(of_kinds: &[&RunKindOptionGroup]) -> Vec<String> {
    let groups = [
        RunOptions::augment_args,
        OpeningOptions::augment_args,
        GameOptions::augment_args,
        ExecutionOptions::augment_args,
    ];
    let groups = groups.into_iter().chain(of_kinds.iter().map(|group| group.add_flags));
    let flags = groups.fold(clap::Command::new(""), |flags, add| add(flags));
    flags.get_arguments().filter_map(clap::Arg::get_long).map(str::to_owned).collect()
}

/// Returns an error if an option for the whole run is inside a `[[bot]]` table. In TOML, a line
/// added at the end of the file belongs to the last table, which the user seldom intends.
fn refuse_misplaced_keys(file: &TomlFile, options: &[String]) -> Result<()> {
    const KEYS_ALSO_ALLOWED_PER_BOT: [&str; 6] =
        ["move-time", "tc", "send-clock", "driver", "function", "form"];
    let root = DeTable::parse(&file.text)?;
    let Some(bots) = root.get_ref().get("bot") else { return Ok(()) };
    let Some(tables) = bots.get_ref().as_array() else {
        return Err(file.error_at_offset(
            bots.span().start,
            "the bots must be [[bot]] tables. Begin each bot with [[bot]], in double brackets",
        ));
    };
    let mut keys =
        tables.iter().filter_map(|table| table.get_ref().as_table()).flat_map(DeTable::keys);
    let is_for_the_run = |key: &str| {
        options.iter().any(|option| option == key) && !KEYS_ALSO_ALLOWED_PER_BOT.contains(&key)
    };
    keys.find(|key| is_for_the_run(key.get_ref())).map_or(Ok(()), |key| {
        let problem = format!(
            "`{option}` is for the whole run, but is written inside a [[bot]] table. Move that \
             line above the first [[bot]].",
            option = key.get_ref()
        );
        Err(file.error_at_offset(key.span().start, &problem))
    })
}

fn refuse_unknown_keys(file: &TomlFile, options: &[String]) -> Result<()> {
    let known: Vec<&str> = options.iter().map(String::as_str).chain(["bot"]).collect();
    let keys: BTreeMap<Spanned<String>, IgnoredAny> = file.parse()?;
    let unknown = keys.keys().filter(|key| !known.contains(&key.get_ref().as_str()));
    let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
    let typed = truncate_with_ellipsis(&escape_control_characters(key.get_ref()), 60);
    let fix = match closest_spelling(&typed, known) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "Use the name of an option from `referee --help` without its dashes, such as \
                 `rounds`. To add a bot, begin a table with [[bot]]."
            .to_owned(),
    };
    Err(file.error_at_offset(key.span().start, &format!("unknown key `{typed}`. {fix}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::error::BadInput;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(500))]

        #[test]
        fn no_file_panics(text in r#"(\[\[bot\]\]\n|(rounds|size|tc|move-time|memory|command|env|é) = ("[0-9e+,./-]{0,6}[a-zA-Z]{0,3}"|-?[0-9]{1,20}|\[0, 1\]|\PC{0,2})\n){0,4}"#) {
            let outcome = Config::parse(&TomlFile { path: "x".into(), text }, RunKindRegistry(&[])).and_then(|config| config.game_conditions(GameOptions::default()));
            prop_assert!(outcome.err().is_none_or(|error| error.is::<BadInput>()));
        }
    }
}
