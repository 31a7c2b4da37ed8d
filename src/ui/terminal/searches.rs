//! How deep and how fast the bots searched, by their own account in `moves.csv`.

use std::collections::HashMap;

use anyhow::Result;

use super::grid::grid;
use crate::results::store::cells::text;
use crate::results::store::moves::{self, MOVES};
use crate::tournament::Overview;

#[derive(Default)]
struct Totals {
    moves: u64,
    moves_with_depth: f64,
    depth: f64,
    ms_with_nodes: f64,
    nodes: f64,
}

/// Empty unless moves are recorded.
pub fn table(overview: &Overview) -> Result<String> {
    let Overview { run, tables, .. } = overview;
    if !run.manifest.settings.record_moves {
        return Ok(String::new());
    }
    let mut by_name: HashMap<String, Totals> = HashMap::new();
    moves::read(run, |row| {
        if tables.tally.done.contains(row.game) {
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
    let rows = tables.standings.iter().filter_map(|standing| {
        let name = &run.manifest.bots[standing.bot].name;
        let totals = by_name.get(&text(name))?;
        Some(vec![
            name.clone(),
            totals.moves.to_string(),
            ratio(totals.depth, totals.moves_with_depth, 1),
            ratio(totals.nodes, totals.ms_with_nodes / 1e3, 0),
        ])
    });
    Ok(grid(&[&format!("<Searches in {MOVES}"), "moves", "mean depth", "nodes a second"], rows))
}
