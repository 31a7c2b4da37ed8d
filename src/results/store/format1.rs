//! Reads the `run.json` of format 1. Folders on users' disks depend on this file: it never changes.
//!
//! Format 1 knows only round robins. Its `games.csv` has no stamp and stays as it is, also when
//! games are added, so replacing `run.json` is the whole migration and cannot be left half done.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::Manifest;
use crate::bots::Conditions;
use crate::bots::roster::Bot;
use crate::results::kinds::{Kind, RoundRobin};
use crate::results::openings::Openings;
use crate::results::settings::{Capacity, Settings};

#[derive(Deserialize)]
struct Format1 {
    version: String,
    seed: u64,
    rounds: Option<u64>,
    openings: Openings,
    keep_going: bool,
    #[serde(flatten)]
    round_robin: RoundRobin,
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(flatten)]
    capacity: Capacity,
    bots: Vec<Bot>,
    changed_bots: BTreeSet<String>,
}

pub fn parse(text: &str) -> serde_json::Result<Manifest> {
    let old: Format1 = serde_json::from_str(text)?;
    let settings = Settings {
        kind: Kind::RoundRobin(old.round_robin),
        seed: old.seed,
        rounds: old.rounds,
        openings: old.openings,
        keep_going: old.keep_going,
        max_forfeits: None,
        record_moves: false,
        anonymize: false,
        conditions: old.conditions,
        capacity: old.capacity,
    };
    Ok(Manifest {
        version: old.version,
        changed_bots: old.changed_bots,
        ..Manifest::new(settings, old.bots)
    })
}
