//! Runs benchmarks that measure the referee as a whole process. Give the names of sections as
//! arguments to run only those sections. See `docs/performance.md`.

mod bots;
mod commands;
mod copies;
mod endgames;
mod engine;
mod fairness;
mod floor;
mod grade;
mod harness;
mod inputs;
mod judge;
mod league;
mod levels;
mod networks;
mod python;
mod release;
mod scale;
mod speed;
mod tuning;
mod watch;
mod windows;

use anyhow::{Result, bail};

use harness::Harness;

type Section = fn(&Harness) -> Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("speed", speed::against_floor_and_peer),
    ("release", release::side_by_side),
    ("commands", commands::small_and_large),
    ("windows", windows::against_floor),
    ("crowd", speed::with_a_crowd),
    ("watch", watch::cost),
    ("fairness", fairness::under_spinners),
    ("ratings", scale::ratings),
    ("endgames", endgames::solve_and_analyze),
    ("solver", endgames::solver),
    ("engine", engine::against_grhino),
    ("balance", engine::balanced_openings),
    ("levels", |harness| levels::rate_the_scale(harness, "8")),
    ("levels-6", |harness| levels::rate_the_scale(harness, "6")),
    ("levels-4", |harness| levels::rate_the_scale(harness, "4")),
    ("six", judge::on_six),
    ("judge", judge::order_of_bots),
    ("estimates", judge::against_the_solver),
    ("functions", python::functions),
    ("batches", networks::batches),
    ("starts", networks::starts),
    ("memory", networks::memory),
    ("copies", copies::entering),
    ("tuning", tuning::against_reference_weights),
    ("swiss", scale::a_large_swiss),
    ("analysis", scale::whole_analysis),
    ("grade", grade::as_the_class_grows),
    ("prediction", league::predicting_matches),
    ("league", league::entering_a_bot),
    ("scale", scale::a_million_games),
];

fn main() -> Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    // With the first argument `bot`, this program runs as one of the benchmarks' bots.
    if let Some(("bot", rest)) = arguments.split_first().map(|(first, rest)| (first.as_str(), rest))
    {
        return bots::serve(rest);
    }
    if let Some(unknown) =
        arguments.iter().find(|word| SECTIONS.iter().all(|(name, _)| name != word))
    {
        bail!(
            "no section {unknown}; there are {}",
            Vec::from_iter(SECTIONS.iter().map(|(name, _)| *name)).join(", ")
        );
    }
    let harness = Harness::new()?;
    for (name, section) in SECTIONS {
        if arguments.is_empty() || arguments.iter().any(|word| word == name) {
            println!("\n== {name}");
            section(&harness)?;
        }
    }
    Ok(())
}
