//! Finds interpreters and compilers, and the files that each needs in order to run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use crate::base::files::{canonicalize_parent, file_name_of, parent_folder, path_to_string};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::language::is_native_executable;
use crate::bots::setup_error::{bot_setup_error, catch_setup_error};
use crate::process::{LaunchSpec, run_to_completion};

/// The files and subfolders of an interpreter's or compiler's installation folder that a sandboxed
/// bot may read. The rest is hidden, because the folder may also hold somebody's project.
const SANDBOX_READABLE_INSTALL_PATHS: [&str; 8] =
    ["bin", "lib", "lib64", "libexec", "include", "conf", "release", "pyvenv.cfg"];

/// Finds an interpreter or a compiler on `PATH`. Symbolic links are not resolved, because a
/// virtualenv's Python works only when it is called through its link.
pub fn find_on_path(program: &str) -> Result<PathBuf> {
    // Several names are tried. Windows has no `cc` or `c++`, and its `python3` may be a stub that
    // opens the Microsoft Store.
    let names: &[&str] = match program {
        "cc" => &["cc", "gcc", "clang"],
        "c++" => &["c++", "g++", "clang++"],
        "python3" if cfg!(windows) => &["python", "python3", "py"],
        "python3" => &["python3", "python"],
        _ => &[program],
    };
    let mut paths = names.iter().flat_map(which::which_all).flatten();
    let found = paths.find(|path| file_name_of(parent_folder(path)) != "WindowsApps");
    let found = found.or_else(|| which::which(program).ok());
    let found = found.and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| {
        let package = match program {
            "python3" => "Python 3",
            "node" => "Node.js",
            "cc" => "a C compiler such as gcc",
            "c++" => "a C++ compiler such as g++",
            "rustc" => "Rust",
            "java" | "javac" => "a Java development kit",
            "sh" | "bash" if cfg!(windows) => "Git for Windows, and add its bin folder to PATH",
            _ => "it",
        };
        bot_setup_error!("the bot needs {program}, which is not on PATH. Install {package}")
    })
}

/// Returns the Python that runs bots: `REFEREE_PYTHON` if set, or else the active virtualenv's, or
/// else the one on `PATH`.
pub fn find_python() -> Result<PathBuf> {
    if let Some(chosen) = std::env::var_os("REFEREE_PYTHON") {
        return find_on_path(&chosen.to_string_lossy());
    }
    let active = std::env::var_os("VIRTUAL_ENV")
        .and_then(|venv| std::path::absolute(virtualenv_python(venv.as_ref())).ok());
    active.filter(|python| python.is_file()).map_or_else(|| find_on_path("python3"), Ok)
}

/// Returns the path of the Python interpreter inside a virtualenv.
pub fn virtualenv_python(virtualenv: &Path) -> PathBuf {
    virtualenv.join(if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" })
}

/// Converts the words of a `#!` line into a command that this system can run. On Windows, the
/// interpreter is looked up on `PATH` by its name.
pub fn shebang_command(mut words: Vec<String>) -> Result<Vec<String>> {
    if cfg!(windows) {
        if words.len() > 1 && file_name_of(Path::new(&words[0])) == "env" {
            words.remove(0);
        }
        words[0] = path_to_string(&find_on_path(&file_name_of(Path::new(&words[0])))?);
    }
    Ok(words)
}

/// An installed interpreter or compiler, with the files and folders that a sandbox must show for it
/// to run.
#[derive(Clone, Debug)]
pub struct InstalledTool {
    /// The path of the real executable, rather than of a shim from a version manager such as pyenv.
    pub program: PathBuf,
    /// The files and folders that the program needs in order to run.
    pub required_paths: Vec<PathBuf>,
}

impl InstalledTool {
    /// Finds where the interpreter or compiler `program` is installed, and caches the result. This
    /// may run `program` outside the sandbox, so call it only for a program that the user chose,
    /// never for a student's submission.
    pub fn locate_cached(program: &Path) -> Result<InstalledTool> {
        static INSTALLATION_CACHE: Mutex<BTreeMap<PathBuf, InstalledTool>> =
            Mutex::new(BTreeMap::new());
        let mut known = lock_ignoring_poison(&INSTALLATION_CACHE);
        if !known.contains_key(program) {
            known.insert(program.to_owned(), InstalledTool::locate(program)?);
        }
        Ok(known[program].clone())
    }

    fn locate(program: &Path) -> Result<InstalledTool> {
        let name = file_name_of(program);
        let (program, mut prefixes) = if name.starts_with("python") || name.starts_with("pypy") {
            let mut paths = paths_printed_by_program(
                program,
                &[
                    "-I",
                    "-c",
                    "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')",
                ],
            )?;
            (paths.remove(0), paths)
        } else if name == "node" {
            // Node is slow to start, so it is asked for its path only if it may be a version
            // manager's shim.
            let real = dunce::canonicalize(program)?;
            let is_itself = file_name_of(&real) == name
                && is_native_executable(&real)
                && file_name_of(parent_folder(&real)) == "bin";
            (
                if is_itself {
                    real
                } else {
                    paths_printed_by_program(program, &["-p", "process.execPath"])?.remove(0)
                },
                Vec::new(),
            )
        } else if name == "rustc" {
            (
                paths_printed_by_program(program, &["--print", "sysroot"])?
                    .remove(0)
                    .join("bin/rustc"),
                Vec::new(),
            )
        } else {
            (program.to_owned(), Vec::new())
        };
        let real = dunce::canonicalize(program.as_path())?;
        let is_toolchain =
            ["node", "rustc", "java", "javac", "cc", "c++", "gcc", "g++", "clang", "clang++"]
                .contains(&name.as_str());
        if is_toolchain && file_name_of(parent_folder(&real)) == "bin" {
            prefixes.push(parent_folder(parent_folder(&real)).to_owned());
        }
        prefixes.retain(|prefix| Some(prefix) != std::env::home_dir().as_ref());
        let parts = prefixes
            .iter()
            .flat_map(|prefix| SANDBOX_READABLE_INSTALL_PATHS.map(|part| prefix.join(part)));
        let links = std::iter::successors(Some(program.clone()), |link| {
            Some(parent_folder(link).join(link.read_link().ok()?))
        });
        let links = links.filter_map(|link| canonicalize_parent(&link).ok());
        let required_paths =
            parts.filter(|part| part.exists()).chain(links).chain([program.clone()]).collect();
        // Java is run by its resolved path, because it looks for its libraries relative to that
        // path.
        Ok(InstalledTool {
            program: if name.starts_with("java") { real } else { program },
            required_paths,
        })
    }
}

/// Runs `program` with `arguments`, and returns each line of its output as a path. The list always
/// has at least one path.
fn paths_printed_by_program(program: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let argv = [path_to_string(program)]
        .into_iter()
        .chain(arguments.iter().map(|&word| word.to_owned()))
        .collect();
    let answer = run_to_completion::run_to_completion(
        &LaunchSpec::new(argv, Path::new(".")),
        Duration::from_secs(60),
    )?;
    let answer =
        answer.map_err(|failure_text| bot_setup_error!("{} {failure_text}", program.display()))?;
    Ok(answer.trim_end().split('\n').map(|line| line.trim_end_matches('\r').into()).collect())
}

/// The names of the interpreters, compilers and build tools, which are never part of a bot.
pub const INTERPRETER_AND_BUILD_TOOL_NAMES: [&str; 11] =
    ["python3", "node", "cc", "gcc", "c++", "g++", "make", "rustc", "cargo", "java", "javac"];

/// Returns the folders that the interpreter `python` imports packages from, including editable
/// installs.
pub fn python_import_folders(python: &Path) -> Result<Vec<PathBuf>> {
    const PRINT_IMPORT_FOLDERS_SCRIPT: &str = "import os, sys
finders = [module for name, module in list(sys.modules.items()) if name.startswith('__editable__')]
packages = [path for finder in finders for path in getattr(finder, 'MAPPING', {}).values()]
print(*sys.path[1:], *map(os.path.dirname, packages), sep='\\n')";
    static IMPORT_FOLDERS_CACHE: Mutex<BTreeMap<PathBuf, Vec<PathBuf>>> =
        Mutex::new(BTreeMap::new());
    let mut known = lock_ignoring_poison(&IMPORT_FOLDERS_CACHE);
    if !known.contains_key(python) {
        // If the interpreter fails, no folders are listed. The failure is reported when the bot is
        // started.
        let folders = catch_setup_error(paths_printed_by_program(
            python,
            &["-c", PRINT_IMPORT_FOLDERS_SCRIPT],
        ))?
        .unwrap_or_default();
        known.insert(python.to_owned(), folders);
    }
    Ok(known[python].clone())
}
