//! Reports how deep and how fast each bot searched, from the numbers that the bots reported in
//! `moves.csv`.

use std::collections::HashMap;

use anyhow::Result;

use crate::base::csv_cells::escape_spreadsheet_formulas;
use crate::report::overview::RunOverview;
use crate::report::table::Table;
use crate::store::moves::{self, MOVES_FILE};

/// Sums over one bot's recorded moves, from which its mean search depth and speed are computed.
#[derive(Default)]
struct SearchStatTotals {
    moves: u64,
    /// The number of moves for which the bot reported a search depth.
    moves_with_depth: f64,
    depth: f64,
    /// The total time, in milliseconds, of the moves for which the bot reported a node count.
    ms_with_nodes: f64,
    nodes: f64,
}

/// Returns a table of each bot's mean search depth and nodes per second, or `None` if the run does
/// not record moves.
pub fn search_stats_table(overview: &RunOverview) -> Result<Option<Table>> {
    let RunOverview { run, rankings, .. } = overview;
    if !run.manifest.settings.record_moves {
        return Ok(None);
    }
    let mut by_name: HashMap<String, SearchStatTotals> = HashMap::new();
    moves::for_each_move_row(run, |row| {
        if rankings.tally.finished_games.contains(row.game) {
            let totals = by_name.entry(row.bot).or_default();
            totals.moves += 1;
            totals.moves_with_depth += f64::from(u8::from(row.depth.is_some()));
            totals.depth += f64::from(row.depth.unwrap_or(0));
            totals.ms_with_nodes += row.nodes.map_or(0.0, |_| row.ms);
            totals.nodes += row.nodes.unwrap_or(0) as f64;
        }
        Ok(())
    })?;
    let ratio = |sum: f64, count: f64, places: usize| match count {
        0.0 => "-".to_owned(),
        _ => format!("{:.places$}", sum / count),
    };
    let names = overview.standings().map(|own| overview.bot_name(own.bot));
    let rows =
        names.filter_map(|name| Some((by_name.get(&escape_spreadsheet_formulas(&name))?, name)));
    let table = Table::builder(rows)
        .left_aligned_column(&format!("Searches in {MOVES_FILE}"), |(_, name)| name.clone())
        .right_aligned_column("moves", |(it, _)| it.moves)
        .right_aligned_column("mean depth", |(it, _)| ratio(it.depth, it.moves_with_depth, 1))
        .right_aligned_column("nodes per second", |(it, _)| {
            ratio(it.nodes, it.ms_with_nodes / 1e3, 0)
        });
    Ok(Some(table.build()))
}
