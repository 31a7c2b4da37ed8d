//! Builds the HTML pages, by combining the markup, styles, scripts and data of a page into one
//! file. Rust formats the text and the numbers, and the scripts lay them out.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

/// The name and the source of each JavaScript module that a page's scripts can import. A browser
/// runs only the modules that are imported.
const SCRIPT_MODULES: [(&str, &str); 12] = [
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
/// The Content Security Policy of every page. It lets a page contact only the server that served
/// it.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
                          style-src 'unsafe-inline'; img-src data:; connect-src 'self'";

/// The markup, styles and starting script of a page, which are combined into one HTML file.
pub struct PageTemplate<'a> {
    pub body: &'a str,
    pub styles: &'a [&'a str],
    /// The source of the JavaScript module that runs when the page loads.
    pub script: &'a str,
}

impl PageTemplate<'_> {
    /// Returns the complete HTML file. `data` is embedded as JSON in the element `#data`, where the
    /// scripts read it.
    pub fn render(&self, data: &impl Serialize) -> Result<String> {
        let modules = SCRIPT_MODULES.into_iter().chain([("main", self.script)]);
        let imports: BTreeMap<_, _> = modules.map(|(name, code)| (name, data_url(code))).collect();
        Ok(format!(
            include_str!("frame.html"),
            policy = CONTENT_SECURITY_POLICY,
            style = BASE_STYLE.to_owned() + &self.styles.concat(),
            body = self.body,
            data = script_safe_json(data)?,
            imports = script_safe_json(&json!({ "imports": imports }))?,
        ))
    }
}

/// Returns a `data:` URL that holds JavaScript `code`. Only the characters that a URL would lose
/// are escaped, so that the page's source stays readable.
fn data_url(code: &str) -> String {
    let escaped = code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A");
    format!("data:text/javascript;charset=utf-8,{escaped}")
}

/// Serializes `value` as JSON that is safe inside a `<script>` element. Every `<` is escaped, so
/// that text from a bot cannot close the element.
fn script_safe_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
