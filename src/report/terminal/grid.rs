//! Lines up text in columns.

use unicode_width::UnicodeWidthStr;

/// Each title that starts with `<` heads a left-aligned column; the others hold numbers.
pub fn grid(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = titles.iter().map(|title| title.trim_start_matches('<').to_owned()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let widths: Vec<usize> = (0..titles.len())
        .map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(titles).map(|((cell, width), title)| {
            let padding = " ".repeat(width - cell.width());
            if title.starts_with('<') {
                format!("{cell}{padding}")
            } else {
                format!("{padding}{cell}")
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
