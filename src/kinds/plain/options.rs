//! The options that say who meets whom, and when the run ends.

use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::settings::{Plain, Shard};
use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::session::config::Config;
use crate::session::options::fill_in;
use crate::stats::sprt::{Model, Sprt};

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Tournament")]
pub struct PairingOptions {
    /// The first bot meets each of the others, which do not meet each other
    #[arg(long)]
    pub gauntlet: bool,
    /// Stop once it is clear whether the first of two bots leads by ELO0 or by ELO1
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Bounds>,
    /// The chance that --sprt passes a lead of only ELO0 [default: 0.05]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// The chance that --sprt fails a lead of ELO1 [default: 0.05]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// The scale of the --sprt bounds: logistic or normalized [default: logistic]
    #[arg(long, value_name = "MODEL", value_parser = parse_model)]
    sprt_model: Option<Model>,
    /// Play only rounds K, K+N, K+2N and so on; needs --seed
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl PairingOptions {
    /// What these flags, and else the keys of `config`, ask for.
    pub fn choose(mut self, config: &Config) -> Result<Plain> {
        let file: PairingOptions = config.options()?;
        let tunes_sprt = self.alpha.is_some() || self.beta.is_some() || self.sprt_model.is_some();
        fill_in!(self from file: sprt, alpha, beta, sprt_model, shard; gauntlet);
        if tunes_sprt && self.sprt.is_none() {
            refuse!(
                "--alpha, --beta and --sprt-model mean nothing without --sprt. Add it, as in --sprt 0,10."
            );
        }
        let sprt = self.sprt.map(|Bounds(elo0, elo1)| Sprt {
            elo0,
            elo1,
            alpha: self.alpha.unwrap_or(0.05),
            beta: self.beta.unwrap_or(0.05),
            model: self.sprt_model.unwrap_or_default(),
        });
        Ok(Plain { gauntlet: self.gauntlet, sprt, shard: self.shard })
    }

    pub fn flag_given(&self) -> Option<&'static str> {
        let given = [
            ("--gauntlet", self.gauntlet),
            ("--sprt", self.sprt.is_some()),
            ("--shard", self.shard.is_some()),
        ];
        given.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }
}

#[derive(Clone, Copy)]
struct Bounds(f64, f64);

serde_as_text!(read Bounds);

impl FromStr for Bounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Bounds, &'static str> {
        match text
            .trim_matches(['[', ']'])
            .split_once(',')
            .map(|(elo0, elo1)| (elo0.trim().parse(), elo1.trim().parse()))
        {
            Some((Ok(elo0), Ok(elo1))) => Ok(Bounds(elo0, elo1)),
            _ => Err("write two Elo figures with a comma between, such as 0,10"),
        }
    }
}

fn parse_model(text: &str) -> Result<Model, &'static str> {
    [Model::Logistic, Model::Normalized]
        .into_iter()
        .find(|model| model.name() == text)
        .ok_or("the models are logistic and normalized")
}
