//! Tells what kind of program a file is.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::files::{decoded, extension_of, name_of, text_of};
use crate::process::files::is_executable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    C,
    Cpp,
    Rust,
    Java,
    Jar,
    Shell,
}

impl Language {
    pub const LISTED: &str = ".py, .js, .c, .cpp, .rs, .java, .sh";

    pub fn of(file: &Path) -> Option<Language> {
        Some(match extension_of(file).as_str() {
            "py" | "ipynb" => Language::Python,
            "js" | "mjs" | "cjs" => Language::JavaScript,
            "c" => Language::C,
            "cpp" | "cc" | "cxx" => Language::Cpp,
            "rs" => Language::Rust,
            "java" => Language::Java,
            "jar" => Language::Jar,
            "sh" => Language::Shell,
            _ => return None,
        })
    }

    pub fn is_compiled(self) -> bool {
        matches!(self, Language::C | Language::Cpp | Language::Rust | Language::Java)
    }

    /// The file that `referee new --search` writes.
    pub fn search_starter(self) -> Option<&'static str> {
        match self {
            Language::Python => Some(include_str!("../../bots/search.py")),
            Language::Cpp => Some(include_str!("../../bots/search.cpp")),
            Language::Java => Some(include_str!("../../bots/search.java")),
            _ => None,
        }
    }

    /// The file that `referee new` writes.
    pub fn starter(self) -> Option<&'static str> {
        Some(match self {
            Language::Python => include_str!("../../bots/starter.py"),
            Language::JavaScript => include_str!("../../bots/starter.js"),
            Language::C => include_str!("../../bots/starter.c"),
            Language::Cpp => include_str!("../../bots/starter.cpp"),
            Language::Rust => include_str!("../../bots/starter.rs"),
            Language::Java => include_str!("../../bots/starter.java"),
            Language::Shell => include_str!("../../bots/starter.sh"),
            Language::Jar => return None,
        })
    }
}

/// Whether a file could be a bot. An execute bit alone proves nothing: archives set it on everything.
pub fn is_program(file: &Path) -> bool {
    file.is_file()
        && !is_notebook(file)
        && (Language::of(file).is_some()
            || interpreter_line(file).is_some()
            || (is_executable(file) && (cfg!(windows) || is_native(file))))
}

/// A notebook holds Python functions, but cannot run as a program.
pub fn is_notebook(file: &Path) -> bool {
    extension_of(file) == "ipynb"
}

/// Whether it is a linked program.
pub fn is_native(file: &Path) -> bool {
    const MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    match extension_of(file).as_str() {
        "o" | "so" | "class" => false,
        "exe" if cfg!(windows) => true,
        _ => MAGIC.iter().any(|magic| beginning(file).starts_with(magic)),
    }
}

/// Whether it is called like the program that runs a language, such as `python3.12`.
pub fn is_interpreter(file: &Path) -> bool {
    const NAMES: [&str; 10] =
        ["python", "pypy", "py", "node", "java", "ruby", "perl", "sh", "bash", "env"];
    let name = name_of(file).to_lowercase();
    let name = name.trim_end_matches(".exe");
    NAMES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// The words of a `#!` line: the interpreter, and the rest as one argument, as Linux splits it.
pub fn interpreter_line(file: &Path) -> Option<Vec<String>> {
    let beginning = beginning(file);
    let text = String::from_utf8_lossy(beginning.strip_prefix(b"#!")?);
    let words: Vec<String> = text
        .lines()
        .next()?
        .trim()
        .splitn(2, [' ', '\t'])
        .map(|word| word.trim().to_owned())
        .collect();
    words[0].starts_with('/').then_some(words)
}

/// Python and Node read past a carriage return, but to a shell it is part of the word before it.
pub fn is_shell_script_with_crlf(file: &Path) -> bool {
    let is_shell = |words: Vec<String>| {
        words
            .iter()
            .filter_map(|word| word.rsplit('/').next())
            .any(|name| ["sh", "bash", "dash", "ksh", "zsh"].contains(&name))
    };
    interpreter_line(file).map_or(Language::of(file) == Some(Language::Shell), is_shell)
        && memchr::memmem::find(&beginning(file), b"\r\n").is_some()
}

fn beginning(file: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    // An unreadable file fails later, where it is needed and can be named.
    let _ = File::open(file).and_then(|file| decoded(file).take(256).read_to_end(&mut bytes));
    bytes
}

/// `path`, or on Windows the program that it names without its extension.
pub fn file_to_run(path: &Path) -> PathBuf {
    let extensions: &[&str] = if cfg!(windows) { &["", ".exe", ".bat", ".cmd"] } else { &[] };
    let mut files = extensions.iter().map(|ending| PathBuf::from(text_of(path) + ending));
    files.find(|file| file.is_file()).unwrap_or(path.to_owned())
}

pub fn is_header(file: &Path) -> bool {
    matches!(extension_of(file).as_str(), "h" | "hpp")
}
