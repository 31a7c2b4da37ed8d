//! Formats text and numbers as CSV cells that are safe to open in a spreadsheet.

/// Puts `'` before text that a spreadsheet would run as a formula. Each part after a semicolon is
/// escaped too, because in many countries spreadsheets start a new cell at a semicolon.
pub fn escape_spreadsheet_formulas(text: &str) -> String {
    let guarded = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    text.split(';').map(guarded).collect::<Vec<_>>().join(";")
}

/// Formats a number with `places` decimals, and never as minus zero. `None`, NaN and infinity
/// become an empty cell.
pub fn format_decimal_or_empty(value: Option<f64>, places: usize) -> String {
    let Some(value) = value.filter(|value| value.is_finite()) else { return String::new() };
    let shown = format!("{value:.places$}");
    if shown.bytes().all(|byte| b"-0.".contains(&byte)) { shown.replace('-', "") } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_hold_no_formula_no_infinity_and_no_minus_zero() {
        assert_eq!(
            ["=1", " +1", "-a", "@b", "a=1", "a;=1; b"].map(escape_spreadsheet_formulas),
            ["'=1", "' +1", "'-a", "'@b", "a=1", "a;'=1; b"]
        );
        let values = [Some(-0.0001), Some(-1.5), Some(f64::NAN), Some(f64::INFINITY), None];
        assert_eq!(
            values.map(|value| format_decimal_or_empty(value, 2)),
            ["0.00", "-1.50", "", "", ""]
        );
    }
}
