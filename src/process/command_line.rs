//! Splits command lines into arguments, and quotes arguments, by the conventions of the operating
//! system.

use shell_words::ParseError;

/// The character that temporarily replaces a literal backslash while a command line is split. It is
/// NUL, which no real command can contain.
const BACKSLASH_PLACEHOLDER: &str = "\0";

/// Splits a command line into arguments, with quotes grouping words as in a shell. On Windows a
/// backslash is an ordinary character of a path, unless it comes before a quote.
pub fn split(line: &str) -> Result<Vec<String>, ParseError> {
    if cfg!(windows) { split_keeping_backslashes(line) } else { shell_words::split(line) }
}

/// Quotes `word`, if necessary, so that splitting a command line gives it back as a single
/// argument.
pub fn quote(word: &str) -> String {
    if cfg!(windows) { quote_keeping_backslashes(word) } else { shell_words::quote(word).into() }
}

fn split_keeping_backslashes(line: &str) -> Result<Vec<String>, ParseError> {
    let pieces =
        split_keeping_escapes_attached(line).map(|piece| match piece.ends_with(['"', '\'']) {
            true => piece.to_owned(),
            false => piece.replace('\\', BACKSLASH_PLACEHOLDER),
        });
    let words = shell_words::split(&pieces.collect::<String>())?;
    Ok(words.iter().map(|word| word.replace(BACKSLASH_PLACEHOLDER, "\\")).collect())
}

/// Quotes `word` for Windows, if necessary. Double quotes are used, since they are the only kind
/// that `cmd.exe` understands.
fn quote_keeping_backslashes(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "\\/:._-+=~@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let pieces = split_keeping_escapes_attached(word).map(|piece| {
        match piece.ends_with(['"', '\'', '\\']) {
            true => piece.replace('\\', "\\\\").replace('"', "\\\""),
            false => piece.to_owned(),
        }
    });
    format!("\"{}\"", pieces.collect::<String>())
}

/// Splits `text` into pieces that are each one character together with the backslashes before it.
fn split_keeping_escapes_attached(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|c| c != '\\')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded_proptest_config;
    use proptest::prelude::*;

    #[test]
    fn windows_paths_survive_splitting() {
        let line = r#""C:\Program Files\py.exe" .\bots\new.py \\server\share\ 'a b\' "a\"b" it\'s"#;
        assert_eq!(
            split_keeping_backslashes(line).unwrap(),
            [
                r"C:\Program Files\py.exe",
                r".\bots\new.py",
                r"\\server\share\",
                r"a b\",
                "a\"b",
                "it's"
            ]
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(256))]
        #[test]
        fn a_quoted_word_splits_into_itself(word in r#"[a\\ '"$#:é\n]{0,8}"#) {
            let quoted = quote_keeping_backslashes(&word);
            prop_assert_eq!(split_keeping_backslashes(&quoted).unwrap(), [word]);
        }
    }
}
