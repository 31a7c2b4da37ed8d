//! What `referee analyze` found.

use super::name;
use crate::base::text::counted;
use crate::results::analysis::Analysis;
use crate::results::standings::Standing;
use crate::tournament::Overview;
use crate::ui::pages::cards::{Block, Card, Cell, Table};
use crate::ui::terminal::grid::percent;

pub fn card(overview: &Overview, analysis: &Analysis) -> Card {
    let row = |own: &Standing| {
        let accuracy = analysis.bots.get(own.bot.0).copied().unwrap_or_default();
        let per_move =
            |count: u64| (accuracy.moves > 0).then(|| count as f64 / accuracy.moves as f64);
        vec![
            Cell::name(name(overview, own.bot)),
            percent(per_move(accuracy.perfect_moves)).into(),
            per_move(accuracy.discs_lost).map_or("-".into(), |discs| format!("{discs:.2}")).into(),
            accuracy.games_thrown.to_string().into(),
        ]
    };
    let titles = ["<Bot", "Perfect moves", "Discs lost a move", "Won games thrown away"];
    let mut card = Card::new("accuracy", "Endgame accuracy").note(format!(
        "Moves with a choice and at most {} empty squares, in {}, against perfect play.",
        analysis.empties,
        counted(analysis.games, "game")
    ));
    let played = overview.tables.tally.done.len();
    if analysis.games != played {
        card = card.with(Block::Warning(format!(
            "These figures are of the {} that the run had when it was analysed. It now has {played}: \
             run `referee analyze` on it again.",
            counted(analysis.games, "game")
        )));
    }
    card.with(Table::new(&titles, overview.tables.standings.iter().map(row)))
}
