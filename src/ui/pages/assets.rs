//! What the report and the page for playing have in common.

use serde::Serialize;

use crate::othello::{Square, Step};

const STYLE: &str = include_str!("page/base.css");
const SCRIPTS: [&str; 2] = [include_str!("page/dom.js"), include_str!("page/board.js")];

/// Fills a page's `/*style*/` and `/*script*/` with the shared files and then its own.
/// The scripts become one module, so their imports of each other are dropped.
pub fn assemble(html: &str, style: &str, scripts: &[&str]) -> String {
    let lines = SCRIPTS
        .iter()
        .chain(scripts)
        .flat_map(|script| script.lines())
        .filter(|line| !line.starts_with("import "));
    let script: Vec<&str> = lines.collect();
    html.replacen("/*style*/", &[STYLE, style].concat(), 1).replacen(
        "/*script*/",
        &script.join("\n"),
        1,
    )
}

/// Moves as `board.js` plays them, which needs no rules: for each, `b` or `w`, the square, then
/// the discs that it flips. A square is the character `0` plus 8 times its row plus its column.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Moves(Vec<String>);

impl Moves {
    pub fn push(&mut self, step: &Step) {
        let code = |square: Square| char::from(b'0' + square.index() as u8);
        let mover = step.mover().lower_case().chars().take(1);
        self.0
            .push(mover.chain([step.square].into_iter().chain(step.flipped()).map(code)).collect());
    }
}
