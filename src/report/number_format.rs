//! Formats numbers for people to read. A number that is undefined or infinite is shown as a dash.

use crate::base::csv_cells::format_decimal_or_empty;

/// Writes a share from 0 to 1 as a percentage, such as `62.5%`.
pub fn format_percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

/// Writes a number with `places` digits after the point.
pub fn format_decimal(value: Option<f64>, places: usize) -> String {
    value.map_or("-".into(), |_| format_decimal_or_empty(value, places))
}

/// Writes a number with `places` digits after the point, and with its sign unless it rounds to
/// zero.
pub fn format_signed(value: Option<f64>, places: usize) -> String {
    match format_decimal_or_empty(value, places) {
        shown if shown.is_empty() => "-".into(),
        shown if shown.starts_with('-') || shown.bytes().all(|byte| b"0.".contains(&byte)) => shown,
        shown => format!("+{shown}"),
    }
}
