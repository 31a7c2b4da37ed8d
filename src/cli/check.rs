//! `referee check`: is this bot ready?

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::config::ConfigOption;
use super::options::GameOptions;
use super::{Status, announce_build, take_charge_of_processes};
use crate::base::text::{indented, short_time};
use crate::bots::Conditions;
use crate::bots::roster::{Entrant, Protocol, get_ready};
use crate::game::check::{Finding, check};
use crate::game::evidence;
use crate::othello::{ByColor, Game};
use crate::ui::terminal::console;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The bot, written as for a tournament
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    bot: String,
    /// 0 leaves out the games that do not begin at the start position
    #[arg(long, value_name = "N")]
    opening_plies: Option<u8>,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    game: GameOptions,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let config = arguments.config.load()?;
    let conditions = config.conditions(arguments.game)?;
    let bot = config.single_bot(&arguments.bot, &conditions)?;
    take_charge_of_processes()?;
    let entrant = get_ready(&mut [bot], &conditions, None, &announce_build)?.remove(0);
    console::say(format!("Checking {} on {}, {}", entrant.name, conditions.size, entrant.time))?;
    let from_start_only = arguments.opening_plies.or(config.openings.opening_plies) == Some(0);
    let is_ready = check(&entrant, &conditions, from_start_only, |finding| {
        console::say(describe(&finding, &entrant, &conditions))
    })?;
    console::say(format!("{} is {}ready.", entrant.name, if is_ready { "" } else { "not " }))?;
    Ok(if is_ready { Status::Done } else { Status::BadInput })
}

fn describe(finding: &Finding, entrant: &Entrant, conditions: &Conditions) -> String {
    let time = |ms: Option<f64>| short_time(Duration::from_secs_f64(ms.unwrap_or_default() / 1e3));
    match finding {
        Finding::Started(took) => format!("  ok    start-up: {}", short_time(*took)),
        Finding::DidNotStart(failure) => format!("  FAIL  start-up, with the warm-up request: {}\n", evidence::start_failure(failure, &Game::new(conditions.size))),
        Finding::Passed(title) => format!("  ok    {title}"),
        Finding::Failed(title, played, color) => {
            let names = ByColor::seen_from(*color, entrant.name.as_str(), "random moves");
            let hint = if played.record.fixture.number > 1 && entrant.protocol == Protocol::Json { evidence::STALE_STATE } else { "" };
            format!("  FAIL  {title}\n\n{}\n", indented(&(evidence::account(played, names) + hint)).trim_end())
        }
        Finding::Restarted => "  note  it exits or writes to stdout between games, so every game has to start it again".into(),
        Finding::Speed(effort) => format!("  ok    time a move: {} on average, {} at most", time(effort.mean_ms()), time(effort.longest_ms())),
        Finding::Reproducible(true) => "  ok    reproducible: the same seeds gave the same game".into(),
        Finding::Reproducible(false) => {
            "  note  not reproducible: the same seeds gave another game. To make `replay --rerun` exact, draw randomness from `seed`".into()
        }
    }
}
