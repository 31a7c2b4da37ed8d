//! Knows the words in which tools say that a library or a program is not installed.

use crate::game::record::Record;

const NOT_INSTALLED: &str = "it needs something that is not installed";

const SIGNS: [&str; 18] = [
    "No module named",
    "Cannot find module",
    "Cannot find package",
    "error while loading shared libraries",
    "cannot open shared object file",
    ".h: No such file",
    ".hpp: No such file",
    "' file not found",
    "cannot find -l",
    "error: package ",
    "find crate for",
    "unresolved import",
    "UnsupportedClassVersionError",
    "which is not on PATH",
    "bwrap: execvp",
    "env: ‘",
    "env: '",
    NOT_INSTALLED,
];

/// The line of a failure's account that says so. Its author may also have left out a file.
pub fn what_is_lacking(account: &str) -> Option<&str> {
    let says_so = |line: &&str| {
        SIGNS.iter().any(|sign| line.contains(sign))
            || (line.contains("fatal error: ") && line.ends_with(": No such file or directory"))
            || is_a_shells_not_found(line)
            || line.ends_with("command not found")
    };
    account.lines().find(says_so).map(str::trim)
}

/// The record with a fixed phrase for its detail, which may quote a bot.
pub fn without_bots_text(record: Record) -> Record {
    let detail = match what_is_lacking(&record.detail) {
        _ if record.detail.is_empty() => "",
        Some(_) => NOT_INSTALLED,
        None => "the cause is private",
    };
    Record { detail: detail.to_owned(), ..record }
}

/// As in `bot.sh: 3: ruby: not found`, where a bot's own message would have no line number.
fn is_a_shells_not_found(line: &str) -> bool {
    let before = line.strip_suffix(": not found").and_then(|rest| rest.rsplit_once(": "));
    before.is_some_and(|(place, _)| {
        place.trim_end_matches(": exec").ends_with(|c: char| c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_interpreter_or_library_is_told_from_a_mistake_in_the_code() {
        for line in [
            "ModuleNotFoundError: No module named 'torch'",
            "it needs ruby, which is not on PATH. Install it",
            "bwrap: execvp /usr/bin/ruby: No such file or directory",
            "env: ‘/home/ann/bin/python3’: Permission denied",
            "bot.cpp:1:10: fatal error: Eigen/Dense: No such file or directory",
            "bot.sh: 3: ruby: not found",
            "bot.sh: 3: exec: ruby: not found",
            "bot.c:1:10: fatal error: json.h: No such file or directory",
        ] {
            assert_eq!(what_is_lacking(&format!("it exited\n    {line}\n")), Some(line));
        }
        assert_eq!(what_is_lacking("NameError: name 'env' is not defined\nmove not found"), None);
        assert_eq!(what_is_lacking("ValueError: corner: not found"), None);
    }
}
