//! The options that say who meets whom, and when the run ends.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::config::Config;
use super::options::{anchored, fill_in};
use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::base::text::shortened;
use crate::bots::Bot;
use crate::game::BotId;
use crate::results::kinds::{Contest, Kind, RoundRobin, Shard, System};
use crate::results::store::Run;
use crate::stats::sprt::{Model, Sprt};
use crate::tournament::Ledger;
use crate::ui::terminal::console;

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Who meets whom")]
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
    /// Play N stages of a Swiss, in which bots with equal points meet
    #[arg(long, value_name = "N")]
    swiss: Option<u32>,
    /// Play a bracket, in which the winner of each match goes on
    #[arg(long)]
    knockout: bool,
    /// Seed --swiss or --knockout by the standings of this run [default: the order given]
    #[arg(long, value_name = "RUN")]
    seeding: Option<PathBuf>,
}

impl PairingOptions {
    /// The kind of run that these flags, and else the keys of `config`, ask for.
    pub fn kind(mut self, config: &Config, bots: &[Bot]) -> Result<Kind> {
        let mut file = config.pairing.clone();
        file.seeding = file.seeding.map(|path| anchored(path, folder_of(&config.path)));
        let is_seeded = self.seeding.is_some();
        if self.swiss.is_none() && !self.knockout && self.round_robin_flag().is_none() {
            fill_in!(self from file: swiss; knockout);
        }
        if self.swiss.is_some() || self.knockout {
            self.seeding = self.seeding.or(file.seeding);
            return self.contest(bots);
        }
        if is_seeded {
            refuse!("--seeding means nothing without --swiss or --knockout. Add one of them.");
        }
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
        Ok(Kind::RoundRobin(RoundRobin { gauntlet: self.gauntlet, sprt, shard: self.shard }))
    }

    fn round_robin_flag(&self) -> Option<&'static str> {
        let given = [
            ("--gauntlet", self.gauntlet),
            ("--sprt", self.sprt.is_some()),
            ("--shard", self.shard.is_some()),
        ];
        given.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    fn contest(&self, bots: &[Bot]) -> Result<Kind> {
        let (flag, system) = match self.swiss {
            Some(stages) => ("--swiss", System::Swiss { stages }),
            None => ("--knockout", System::Knockout),
        };
        let both = (self.swiss.is_some() && self.knockout).then_some("--knockout");
        if let Some(other) = both.or(self.round_robin_flag()) {
            refuse!(
                "{flag} chooses each stage's games from the results before, so it cannot go with {other}. Drop one of them."
            );
        }
        let mut seeding: Vec<BotId> = BotId::all(bots.len()).collect();
        if let Some(run) = &self.seeding {
            let places = places_in(run, bots)?;
            seeding.sort_by_key(|&bot| places[bot].unwrap_or(usize::MAX));
        }
        Ok(Kind::Contest(Contest { system, seeding }))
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

/// Where each of `bots` stands in another run. Of a league's versions, the latest counts.
fn places_in(folder: &Path, bots: &[Bot]) -> Result<Vec<Option<usize>>> {
    let run = Run::open(folder)?;
    let (ledger, _) = Ledger::read(&run)?;
    let view = ledger.view(&run);
    let overview = view.overview()?;
    if !overview.is_complete {
        console::warn(format!(
            "{} is not finished, so the seeding rests on a part of its games",
            folder.display()
        ));
    }
    let standings = overview.tables.standings;
    let place = |bot: &Bot| {
        let is_it = |other: &Bot| {
            other
                .name
                .strip_prefix(&bot.name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        };
        // Only one of the runs may be under pseudonyms.
        let has_its_files = |other: &Bot| {
            let recipes = other.recipe().zip(bot.recipe());
            recipes.is_some_and(|(one, two)| (&one.dir, &one.command) == (&two.dir, &two.command))
        };
        let earlier = || run.manifest.bots.iter();
        let id = BotId(earlier().rposition(is_it).or_else(|| earlier().rposition(has_its_files))?);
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
            "none of these bots played in {}. Give --seeding a run with the same names.",
            folder.display()
        );
    }
    if !missing.is_empty() {
        console::warn(format!(
            "seeded last, since they are not in {}: {}",
            folder.display(),
            shortened(&missing.join(", "), 300)
        ));
    }
    Ok(places)
}
