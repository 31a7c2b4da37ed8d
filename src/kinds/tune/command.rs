//! Implements `referee tune`, which searches for better values of a bot's parameters.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use super::parameter::{Parameter, read_parameters};
use super::schedule::starting_values;
use super::settings::TuningSettings;
use crate::base::error::refuse;
use crate::base::text::closest_spelling;
use crate::bots::Bot;
use crate::game::opening::{OpeningBook, distinct_random_opening_count};
use crate::session::kind::serialize_run_kind_settings;
use crate::session::{ExitStatus, RunArguments, RunKindRegistry, RunKindSubcommand};
use crate::store::Manifest;
use crate::store::openings::OpeningSource;

const DEFAULT_ROUNDS: u64 = 1000;

/// Find better values for a bot's parameters
#[derive(Parser)]
#[group(skip)]
#[command(name = "tune")]
pub struct Arguments {
    /// The bot to tune. Write {NAME} where a parameter's value goes, in the bot's command line or
    /// in its `env` in referee.toml
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    bot: String,
    /// A parameter to tune, which is an integer if all three numbers are. The step sizes
    /// ,C_END,R_END may follow. Can be repeated
    #[arg(long, value_name = "NAME=START,MIN,MAX")]
    param: Vec<Parameter>,
    /// A file with one parameter on each line, in the format of fishtest or OpenBench
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Pairs of games in the final match of the tuned values against the starting ones [default: a
    /// tenth of --rounds, from 100 to 1000]
    #[arg(long, value_name = "N")]
    match_rounds: Option<u64>,
    #[command(flatten)]
    shared: RunArguments,
}

impl RunKindSubcommand for Arguments {
    fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus> {
        let Arguments { bot, param, params, match_rounds, shared } = self;
        let mut request = shared.load(kinds)?;
        let from_file = params.as_deref().map(read_parameters).transpose()?.unwrap_or_default();
        let parameters = [from_file, param].concat();
        let mut tuning = TuningSettings { parameters, match_rounds, openings: u64::MAX };
        let (mut settings, book) = request.build_settings(&tuning, Some(DEFAULT_ROUNDS))?;
        request.conditions.trial_values = (*starting_values(&tuning.parameters)).clone();
        let bot = request.config.resolve_single_bot(&bot, &request.conditions)?;
        check_placeholders(&tuning.parameters, &bot)?;

        tuning.openings = match settings.openings {
            OpeningSource::Seeded { plies } => {
                distinct_random_opening_count(settings.conditions.size, plies)
            }
            OpeningSource::Balanced { .. } => refuse!(
                "--balanced cannot be used for tuning. A tuning saves some openings for its final \
                 match, so it needs the whole list before it starts. Drop --balanced. For balanced \
                 openings, first play a long run with --balanced, and then give its openings.txt \
                 to --openings."
            ),
            OpeningSource::File { .. } => book.as_ref().map_or(0, OpeningBook::opening_count),
        };
        settings.kind = serialize_run_kind_settings(&tuning)?;
        let sides =
            TuningSettings::BOT_NAMES.map(|name| Bot { name: name.to_owned(), ..bot.clone() });
        let manifest = Manifest::new(settings, sides.into());
        request.start(
            &tuning,
            manifest,
            book,
            "which are all the same program, run with different \
            values of its parameters",
        )
    }
}

/// Checks that every `{NAME}` in the bot's arguments and environment is a parameter, and that every
/// parameter is used.
fn check_placeholders(parameters: &[Parameter], bot: &Bot) -> Result<()> {
    let texts = bot
        .recipe()
        .into_iter()
        .flat_map(|recipe| recipe.command.iter().skip(1).chain(recipe.env.values()));
    let texts: Vec<&String> = texts.collect();
    let names = || parameters.iter().map(|parameter| parameter.name.as_str());
    for text in &texts {
        // Each `{NAME}` in the text is checked, to catch a misspelt parameter name. Braces after
        // `$` are skipped, because `${HOME}` is a shell variable. Text with spaces may be a script
        // with braces of its own, so there an unknown name is an error only if it resembles a
        // parameter.
        let open_braces = text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$'));
        for typed in open_braces.filter_map(|(at, _)| Some(text[at + 1..].split_once('}')?.0)) {
            if !Parameter::is_valid_name(typed) || names().any(|name| name == typed) {
                continue;
            }
            let same_letters = names().find(|name| name.eq_ignore_ascii_case(typed));
            match same_letters.or_else(|| closest_spelling(typed, names())) {
                Some(meant) => refuse!("{{{typed}}} is not a parameter. Did you mean {{{meant}}}?"),
                None if text.contains(char::is_whitespace) => {}
                None => refuse!(
                    "{{{typed}}} is not a parameter. Add --param {typed}=START,MIN,MAX, or write its value in its place."
                ),
            }
        }
    }
    for parameter in parameters {
        let placeholder = parameter.placeholder();
        if !texts.iter().any(|text| text.contains(&placeholder)) {
            refuse!(
                "the parameter {} is never used. Put {placeholder} in the bot's arguments, as in \"./bot {0}={placeholder}\", or in one of the bot's `env` values in referee.toml.",
                parameter.name
            );
        }
    }
    Ok(())
}
