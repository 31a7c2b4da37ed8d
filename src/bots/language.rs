//! Detects a file's programming language, and whether the file can be run as a program.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::files::{extension_of, file_name_of, path_to_string, utf8_reader};
use crate::process::files::is_executable;

/// A programming language, or kind of file, that the referee knows how to build and run.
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
    pub const EXTENSION_LIST: &str = ".py, .js, .c, .cpp, .rs, .java, .sh";

    pub fn from_extension(file: &Path) -> Option<Language> {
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

    /// Returns the source of the example search bot that `referee new --search` writes in this
    /// language.
    pub fn example_search_bot_source(self) -> Option<&'static str> {
        match self {
            Language::Python => Some(include_str!("../../bots/search.py")),
            Language::Cpp => Some(include_str!("../../bots/search.cpp")),
            Language::Java => Some(include_str!("../../bots/search.java")),
            _ => None,
        }
    }

    /// Returns the source of the starter bot that `referee new` writes in this language.
    pub fn starter_source(self) -> Option<&'static str> {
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

/// Returns whether the file is a program that could be a bot. The execute permission alone is not
/// enough, because some archives set it on every file.
pub fn is_program_file(file: &Path) -> bool {
    file.is_file()
        && !is_notebook(file)
        && (Language::from_extension(file).is_some()
            || parse_shebang(file).is_some()
            || (is_executable(file) && (cfg!(windows) || is_native_executable(file))))
}

/// Returns whether the file is a Jupyter notebook, which can hold Python functions but cannot run
/// as a program.
pub fn is_notebook(file: &Path) -> bool {
    extension_of(file) == "ipynb"
}

/// Returns whether the file is a compiled executable. Object files and `.so` libraries do not
/// count.
pub fn is_native_executable(file: &Path) -> bool {
    const EXECUTABLE_MAGIC_NUMBERS: [&[u8]; 3] =
        [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    match extension_of(file).as_str() {
        "o" | "so" | "class" => false,
        "exe" if cfg!(windows) => true,
        _ => EXECUTABLE_MAGIC_NUMBERS.iter().any(|magic| read_first_bytes(file).starts_with(magic)),
    }
}

pub fn is_shared_library(file: &Path) -> bool {
    ["so", "dylib", "dll"].contains(&extension_of(file).as_str())
}

/// Returns whether the file has the name of an interpreter, such as `python3.12` or `node`.
pub fn is_interpreter(file: &Path) -> bool {
    const INTERPRETER_NAMES: [&str; 10] =
        ["python", "pypy", "py", "node", "java", "ruby", "perl", "sh", "bash", "env"];
    let name = file_name_of(file).to_lowercase();
    let name = name.trim_end_matches(".exe");
    INTERPRETER_NAMES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// Splits the file's `#!` (shebang) line as Linux does: into the interpreter's path, and the rest
/// of the line as one argument.
pub fn parse_shebang(file: &Path) -> Option<Vec<String>> {
    let beginning = read_first_bytes(file);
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

/// Returns whether the file is a shell script with Windows line endings. A shell reads the carriage
/// return as part of the word before it, whereas Python and Node ignore it.
pub fn is_shell_script_with_crlf(file: &Path) -> bool {
    let is_shell = |words: Vec<String>| {
        words
            .iter()
            .filter_map(|word| word.rsplit('/').next())
            .any(|name| ["sh", "bash", "dash", "ksh", "zsh"].contains(&name))
    };
    parse_shebang(file).map_or(Language::from_extension(file) == Some(Language::Shell), is_shell)
        && memchr::memmem::find(&read_first_bytes(file), b"\r\n").is_some()
}

fn read_first_bytes(file: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A read error is ignored here. It is reported later, with the file's name, if the file is
    // needed.
    let _ = File::open(file).and_then(|file| utf8_reader(file).take(256).read_to_end(&mut bytes));
    bytes
}

/// Returns the file that runs when `path` is used as a command. On Windows this may add `.exe`,
/// `.bat` or `.cmd`. Elsewhere `path` is returned unchanged.
pub fn with_executable_extension(path: &Path) -> PathBuf {
    let extensions: &[&str] = if cfg!(windows) { &["", ".exe", ".bat", ".cmd"] } else { &[] };
    let mut files = extensions.iter().map(|ending| PathBuf::from(path_to_string(path) + ending));
    files.find(|file| file.is_file()).unwrap_or(path.to_owned())
}

pub fn is_c_header_file(file: &Path) -> bool {
    matches!(extension_of(file).as_str(), "h" | "hpp")
}
