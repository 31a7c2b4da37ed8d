//! Escapes text from users and bots so that it is safe to print, and formats counts, times and
//! paths for messages.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

/// Escapes every character that could move a terminal's cursor, break a line or change the
/// direction of the text.
pub fn escape_control_characters(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Escapes control characters as [`escape_control_characters`] does, but keeps line breaks and
/// turns tabs into spaces.
pub fn escape_multiline_text(text: &str) -> String {
    text.lines()
        .map(|line| escape_control_characters(&line.replace('\t', "    ")))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Escapes control characters as [`escape_control_characters`] does, and writes bytes that are not
/// UTF-8 in the form `\xff`.
pub fn escape_bytes_for_display(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| {
            format!(
                "{}{}",
                escape_control_characters(chunk.valid()),
                chunk.invalid().escape_ascii()
            )
        })
        .collect()
}

/// Returns the first `limit` characters of `text`, followed by `...` if anything was cut off.
pub fn truncate_with_ellipsis(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Indents each line of `text` by four spaces.
pub fn indent_lines(text: &str) -> String {
    text.lines()
        .map(|line| format!("    {line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

/// Returns `path` quoted for typing in a shell. A path that starts with a dash gets `./` in front,
/// so that it is not taken for a flag.
pub fn shell_quoted_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    let prefix = if text.starts_with('-') { "./" } else { "" };
    let quoted = shell_words::quote(&format!("{prefix}{text}")).into_owned();
    if !cfg!(windows) {
        return quoted;
    }
    // On Windows a backslash needs no quotes, and only double quotes work in every shell.
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:._-".contains(c);
    if text.chars().all(is_plain) {
        format!("{prefix}{text}")
    } else {
        format!("\"{prefix}{text}\"")
    }
}

/// Returns a count followed by its noun in the singular or the plural: "1 game", "2 games".
pub fn count_with_noun(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// Formats a duration briefly, with its unit: "0.25 ms", "40 ms", "1.5 s".
pub fn format_short_duration(time: Duration) -> String {
    let trimmed = |number: String| number.trim_end_matches('0').trim_end_matches('.').to_owned();
    match time.as_secs_f64() * 1e3 {
        ms if ms < 10.0 => format!("{} ms", trimmed(format!("{ms:.2}"))),
        ms if ms < 1000.0 => format!("{ms:.0} ms"),
        ms => format!("{} s", trimmed(format!("{:.2}", ms / 1e3))),
    }
}

/// Returns the candidate of which `typed` is probably a misspelling, or `None` if no candidate is
/// close enough.
pub fn closest_spelling<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distances =
        candidates.into_iter().map(|name| (strsim::damerau_levenshtein(&typed, name), name));
    distances
        .filter(|(distance, name)| *distance <= (name.len() / 3).max(1))
        .min()
        .map(|(_, name)| name)
}

/// Removes the ANSI escape codes that colour a terminal's text or erase a line. Other control codes
/// stay, for [`escape_control_characters`] to escape.
pub fn without_colours(mut bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len());
    while let Some(start) = memchr::memmem::find(bytes, b"\x1b[") {
        let settings =
            bytes[start + 2..].iter().take_while(|byte| b"0123456789;:".contains(byte)).count();
        let end = start + 2 + settings;
        let is_colour = matches!(bytes.get(end), Some(b'm' | b'K'));
        plain.extend_from_slice(&bytes[..if is_colour { start } else { end }]);
        bytes = &bytes[end + usize::from(is_colour)..];
    }
    [&plain, bytes].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_dropped_and_other_codes_stay_to_be_escaped() {
        assert_eq!(
            without_colours(b"\x1b[1;31mred\x1b[0m\x1b[K \x1b[2J\x1b["),
            b"red \x1b[2J\x1b["
        );
    }

    #[test]
    fn control_characters_and_stray_bytes_are_escaped() {
        assert_eq!(
            escape_bytes_for_display(b"\x1b[2Jb\xc3\xa9\xff\r\n"),
            "\\u{1b}[2Jb\u{e9}\\xff\\r\\n"
        );
        assert_eq!(escape_control_characters("a\u{202e}b"), "a\\u{202e}b");
    }

    #[test]
    fn times_are_short() {
        let shown = [0, 250, 40_000, 1_500_000, 10_000_000]
            .map(|micros| format_short_duration(Duration::from_micros(micros)));
        assert_eq!(shown, ["0 ms", "0.25 ms", "40 ms", "1.5 s", "10 s"]);
    }
}
