//! What `referee analyze` found.

use super::name;
use crate::base::text::counted;
use crate::results::analysis::{Accuracy, Analysis};
use crate::tournament::Overview;
use crate::ui::pages::cards::{Block, Card, Cell, Table};
use crate::ui::terminal::accuracy::{WHOLE_NOTE, endgame_cells, whole_cells};

pub fn cards(overview: &Overview, analysis: &Analysis) -> Vec<Card> {
    let games = counted(analysis.games, "game");
    let played = overview.tables.tally.done.len();
    let filled = |card: Card, titles: [&str; 5], cells: fn(&Accuracy) -> [String; 4]| {
        let standings = overview.tables.standings.iter().filter(|own| own.figures.games > 0);
        let rows = standings.filter_map(|own| {
            let cells = cells(analysis.bots.get(own.bot.0)?).map(Cell::from);
            Some([Cell::name(name(overview, own.bot))].into_iter().chain(cells).collect())
        });
        let staleness = (analysis.games != played).then(|| {
            Block::Warning(format!(
                "These figures are of the {games} that the run had when it was analysed. It now \
                 has {played}: run `referee analyze` on it again."
            ))
        });
        staleness
            .into_iter()
            .fold(card, Card::with)
            .with(Table::new(&titles, rows).folding_after(1))
    };
    let endgame = Card::new("accuracy", "Endgame accuracy").note(format!(
        "Moves with a choice and at most {} empty squares, in {games}, against perfect play.",
        analysis.empties
    ));
    let titles = ["<Bot", "Moves", "Perfect moves", "Discs lost a move", "Won games thrown away"];
    let mut cards = vec![filled(endgame, titles, endgame_cells)];
    if analysis.is_whole {
        let whole = Card::new("phases", "Discs lost a game").note(WHOLE_NOTE);
        let titles = ["<Bot", "Opening", "Midgame", "Endgame", "<Worst habit"];
        cards.push(filled(whole, titles, whole_cells));
    }
    cards
}
