//! A run's page, for `report.html` and for `--watch`. Every part is bounded, so its size does not
//! grow with the run's. Figures are worded by the functions that word them for the terminal.

mod accuracy;
mod by_version;
mod contest;
mod games;
mod head_to_head;
mod kinds;
mod scale;
mod standings;

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::Document;
use super::bundle::Bundle;
use super::document::{BODY, STYLE};
use crate::base::text::counted;
use crate::base::time_limit::TimeControl;
use crate::game::BotId;
use crate::tournament::Overview;
use crate::ui::tables::mistakes;
use crate::ui::terminal::{summary, verdict};
pub use games::{FiguresByGame, MOST_GAMES_WITH_FIGURES};

const UNDER_WAY: &str = "Not all games have been played, so these figures may change.";

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    document: Document,
    bots: Vec<String>,
    /// Each bot's time for a game and for each further move, in ms, if it plays on a clock.
    clocks: Vec<Option<[u128; 2]>>,
    played: u64,
    /// Whether more games are on their way to the page.
    is_live: bool,
    /// If not, the run may be resumed.
    is_complete: bool,
    counts: games::Counts,
    matches: Vec<contest::Match>,
}

/// The page that `script` fills with a report.
pub const fn bundle(script: &str) -> Bundle<'_> {
    Bundle { body: BODY, styles: &[STYLE, include_str!("../styles/report.css")], script }
}

pub fn write(out: &mut dyn Write, overview: &Overview) -> Result<()> {
    let report = Report::new(overview, &games::recorded_figures(overview)?, false);
    let page = bundle(
        "import { embedded } from 'document'; import { showReport } from 'report'; showReport(embedded());",
    );
    Ok(out.write_all(page.html(&report)?.as_bytes())?)
}

impl Report {
    pub fn new(overview: &Overview, figures: &FiguresByGame, is_live: bool) -> Report {
        let manifest = &overview.run.manifest;
        let analysis = mistakes::kept(overview.run);
        let mut cards = kinds::cards(overview);
        cards.extend(scale::card(overview));
        cards.extend(standings::skipped(manifest));
        cards.extend(standings::forfeits(overview));
        if kinds::compares_all_bots(overview) {
            cards.push(head_to_head::heat_map(overview));
            cards.push(standings::times(overview).narrow_if(is_small_field(overview)));
        } else {
            cards.push(standings::times(overview));
        }
        cards.extend(kinds::has_lasting_bots(overview).then(|| head_to_head::bot_by_bot(overview)));
        cards.extend(analysis.iter().flat_map(|analysis| accuracy::cards(overview, analysis)));
        let clock = |time| match time {
            TimeControl::Tc(time) => Some([time.base.as_millis(), time.increment.as_millis()]),
            TimeControl::MoveTime(_) => None,
        };
        let usual_time = manifest.settings.conditions.time;
        Report {
            document: Document {
                title: kinds::title(overview),
                // A verdict read off part-way would be wrong more often than its interval says.
                summary: if is_live { UNDER_WAY.into() } else { verdict::sentence(overview) },
                facts: facts(overview),
                warnings: summary::warnings(manifest, &overview.tables),
                cards,
                games: games::replays(overview, analysis.as_ref(), figures),
            },
            bots: manifest.bots.iter().map(|bot| bot.name.clone()).collect(),
            clocks: manifest.bots.iter().map(|bot| clock(bot.time.unwrap_or(usual_time))).collect(),
            played: overview.tables.tally.done.len(),
            is_live,
            is_complete: overview.is_complete,
            counts: games::Counts::new(overview.tables.tally),
            matches: kinds::matches(overview),
        }
    }
}

fn facts(overview: &Overview) -> Vec<String> {
    let played = overview.tables.tally.done.len();
    let games = match overview.planned_games {
        Some(planned) if !overview.is_complete => format!("{played} of {planned} games"),
        _ => counted(played, "game"),
    };
    let conditions = summary::conditions(&overview.run.manifest);
    [games].into_iter().chain(conditions.split(", ").map(str::to_owned)).collect()
}

/// Beyond this many bots, a table by bot takes the page's whole width.
const BOTS_IN_NARROW_CARD: usize = 8;

fn is_small_field(overview: &Overview) -> bool {
    overview.tables.standings.len() <= BOTS_IN_NARROW_CARD
}

fn name(overview: &Overview, bot: BotId) -> String {
    overview.run.manifest.bots[bot].name.clone()
}
