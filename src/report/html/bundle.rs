//! Puts a page's markup, styles, scripts and data into one file.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

/// Any script can import these by name. A browser loads only those that are imported.
const MODULES: [(&str, &str); 12] = [
    ("event", include_str!("scripts/event.js")),
    ("board", include_str!("scripts/board.js")),
    ("cards", include_str!("scripts/cards.js")),
    ("chart", include_str!("scripts/chart.js")),
    ("document", include_str!("scripts/document.js")),
    ("dom", include_str!("scripts/dom.js")),
    ("games", include_str!("scripts/games.js")),
    ("matches", include_str!("scripts/matches.js")),
    ("projector", include_str!("scripts/projector.js")),
    ("replay", include_str!("scripts/replay.js")),
    ("report", include_str!("scripts/report.js")),
    ("scoreboard", include_str!("scripts/scoreboard.js")),
];
const BASE_STYLE: &str = include_str!("styles/base.css");
/// What a page may load. It can ask only the server that it came from.
pub const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
                          style-src 'unsafe-inline'; img-src data:; connect-src 'self'";

pub struct Bundle<'a> {
    pub body: &'a str,
    pub styles: &'a [&'a str],
    /// The module that starts the page.
    pub script: &'a str,
}

impl Bundle<'_> {
    /// Scripts find `data` as JSON in the element `#data`.
    pub fn html(&self, data: &impl Serialize) -> Result<String> {
        let modules = MODULES.into_iter().chain([("main", self.script)]);
        let imports: BTreeMap<_, _> = modules.map(|(name, code)| (name, data_url(code))).collect();
        Ok(format!(
            include_str!("frame.html"),
            policy = POLICY,
            style = BASE_STYLE.to_owned() + &self.styles.concat(),
            body = self.body,
            data = script_text(data)?,
            imports = script_text(&json!({ "imports": imports }))?,
        ))
    }
}

/// Escapes only what a URL would lose, so that the page's source stays legible.
fn data_url(code: &str) -> String {
    let escaped = code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A");
    format!("data:text/javascript;charset=utf-8,{escaped}")
}

/// With no `<` in it, nothing that a bot wrote can end the script element.
fn script_text(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
