//! `matches.csv`, and what a Swiss or a knockout adds to `standings.csv`.

use super::table::{Cell, Table};
use crate::game::BotId;
use crate::results::store::Manifest;
use crate::tournament::schedulers::contest::{Decider, Match, Scoresheet};

pub const MATCHES: &str = "matches.csv";
const HEADER: &str =
    "stage,bot,opponent,games,points,opponent_points,discs,opponent_discs,winner,decided_by";

pub fn matches<'a>(manifest: &'a Manifest, sheet: &'a Scoresheet) -> Table<'a> {
    let name = |bot: BotId| manifest.bots[bot].name.as_str();
    let row = move |played: &Match| {
        let mut row = vec![Cell::Count(played.stage.into())];
        row.extend(played.bots.map(name).map(Cell::text));
        row.push(Cell::Count(played.games.len() as u64));
        row.extend(played.half_points.map(|halves| Cell::Decimal(Some(halves as f64 / 2.0), 1)));
        row.extend(played.discs.map(Cell::Count));
        row.push(Cell::text(played.winner.map_or("", name)));
        row.push(Cell::text(match played.decided_by? {
            Decider::Games => "games",
            Decider::Discs => "discs",
            Decider::Seeding => "seeding",
        }));
        Some(row)
    };
    Table::new(HEADER, sheet.matches.iter().filter_map(row))
}

/// The standings are in the order of the sheet's places.
pub fn with_places<'a>(standings: Table<'a>, sheet: &'a Scoresheet) -> Table<'a> {
    let cells = sheet.places.iter().map(|place| {
        vec![
            Cell::Decimal(Some(place.points), 1),
            Cell::Decimal(place.buchholz, 1),
            Cell::Count(place.discs),
            Cell::Count(place.seed as u64),
        ]
    });
    standings.with_columns("points,buchholz,discs,seed", cells)
}
