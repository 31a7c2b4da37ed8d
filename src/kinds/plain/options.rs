//! Defines the options of a round robin that choose who plays whom and when the run ends.

use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::settings::{RoundRobinSettings, Shard};
use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::session::config::Config;
use crate::session::options::fill_unset_from;
use crate::stats::sprt::{EloModel, Sprt};

// The options of a round robin that choose who plays whom and when the run ends. This is not a doc
// comment, because clap could show a doc comment in `--help`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Tournament")]
pub struct PairingOptions {
    /// Play the first bot against each of the others, which do not play each other
    #[arg(long)]
    pub gauntlet: bool,
    /// Compare two bots, and stop once it is clear whether the first is stronger by ELO0 (fail) or
    /// by ELO1 (pass)
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<SprtBounds>,
    /// The chance that --sprt wrongly passes a bot that is only ELO0 stronger [default: 0.05]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// The chance that --sprt wrongly fails a bot that is ELO1 stronger [default: 0.05]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// The kind of Elo that the --sprt bounds are in: logistic or normalized [default: logistic]
    #[arg(long, value_name = "MODEL", value_parser = parse_elo_model)]
    sprt_model: Option<EloModel>,
    /// Play only part K of N of the run (rounds K, K+N, K+2N and so on), to merge later; needs
    /// --seed
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl PairingOptions {
    /// Returns the round-robin settings from these flags, taking any option that was not given from
    /// `referee.toml`.
    pub fn into_settings(mut self, config: &Config) -> Result<RoundRobinSettings> {
        let file: PairingOptions = config.parse_run_kind_options()?;
        let tunes_sprt = self.alpha.is_some() || self.beta.is_some() || self.sprt_model.is_some();
        fill_unset_from!(self from file: sprt, alpha, beta, sprt_model, shard; gauntlet);
        if tunes_sprt && self.sprt.is_none() {
            refuse!(
                "--alpha, --beta and --sprt-model have no effect without --sprt. Add it, as in \
                 --sprt 0,10."
            );
        }
        let sprt = self.sprt.map(|SprtBounds(elo0, elo1)| Sprt {
            elo0,
            elo1,
            alpha: self.alpha.unwrap_or(0.05),
            beta: self.beta.unwrap_or(0.05),
            model: self.sprt_model.unwrap_or_default(),
        });
        Ok(RoundRobinSettings { gauntlet: self.gauntlet, sprt, shard: self.shard })
    }

    /// Returns the first given flag that only a round robin accepts, such as `--gauntlet`.
    pub fn find_round_robin_only_flag(&self) -> Option<&'static str> {
        let given = [
            ("--gauntlet", self.gauntlet),
            ("--sprt", self.sprt.is_some()),
            ("--alpha", self.alpha.is_some()),
            ("--beta", self.beta.is_some()),
            ("--sprt-model", self.sprt_model.is_some()),
            ("--shard", self.shard.is_some()),
        ];
        given.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }
}

/// The two Elo differences, ELO0 and ELO1, that `--sprt` decides between.
#[derive(Clone, Copy)]
struct SprtBounds(f64, f64);

serde_as_text!(read SprtBounds);

impl FromStr for SprtBounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<SprtBounds, &'static str> {
        match text
            .trim_matches(['[', ']'])
            .split_once(',')
            .map(|(elo0, elo1)| (elo0.trim().parse(), elo1.trim().parse()))
        {
            Some((Ok(elo0), Ok(elo1))) => Ok(SprtBounds(elo0, elo1)),
            _ => Err(
                "write two Elo figures with a comma between, such as 0,10. With 0,10 the test asks \
                 whether the first bot's lead is closer to 0 Elo or to 10",
            ),
        }
    }
}

fn parse_elo_model(text: &str) -> Result<EloModel, &'static str> {
    [EloModel::Logistic, EloModel::Normalized]
        .into_iter()
        .find(|model| model.name() == text)
        .ok_or("write logistic or normalized, the two Elo scales that the test can use")
}
