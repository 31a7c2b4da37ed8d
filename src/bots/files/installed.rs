//! Tells files of the operating system and of installed libraries, which are not part of any bot,
//! from the user's own files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::base::files::{
    absolute_path_resolving_links, extension_of, file_name_of, parent_folder,
};

const SYSTEM_FOLDERS: [&str; 18] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/proc",
    "/sys",
    "/dev",
    "/run",
    "/var/lib",
    "/var/cache",
    "/snap",
    "/nix",
    "/System",
    "/Library",
    r"C:\Windows",
];

/// Names of folders that package managers and other tools create and fill.
const TOOL_MANAGED_FOLDER_NAMES: [&str; 18] = [
    "site-packages",
    "dist-packages",
    "node_modules",
    "__pycache__",
    "go-build",
    ".git",
    ".pyenv",
    ".cargo",
    ".rustup",
    ".nvm",
    ".npm",
    ".m2",
    ".gradle",
    ".sdkman",
    ".rbenv",
    ".nuget",
    ".dotnet",
    ".julia",
];

/// The subfolders in which an installed tool keeps its programs and libraries.
const INSTALL_SUBFOLDERS: [&str; 4] = ["bin", "lib", "lib64", "libexec"];

/// The program and library folders of every installation whose `bin` folder is on `PATH`.
static INSTALL_FOLDERS_ON_PATH: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.ends_with("bin"));
    let prefixes =
        folders.flat_map(dunce::canonicalize).map(|folder| parent_folder(&folder).to_owned());
    prefixes.flat_map(|prefix| INSTALL_SUBFOLDERS.map(|part| prefix.join(part))).collect()
});

static HOME: LazyLock<PathBuf> =
    LazyLock::new(|| absolute_path_resolving_links(&std::env::home_dir().unwrap_or("/".into())));

/// Returns whether the path belongs to the operating system.
pub fn is_system_path(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/run/media")
}

/// Returns whether the folder is a virtualenv, a conda environment or `node_modules`.
pub fn is_package_folder(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}

/// Returns whether the folder is a general-purpose one, such as the home folder or `Downloads`,
/// which is never copied whole.
pub fn is_general_purpose_folder(folder: &Path) -> bool {
    let temporary = dunce::canonicalize(std::env::temp_dir()).unwrap_or_default();
    let is_in_home = folder.parent() == Some(&HOME)
        && ["Desktop", "Documents", "Downloads"].iter().any(|name| folder.ends_with(name));
    HOME.starts_with(folder) || temporary.starts_with(folder) || is_in_home
}

/// Returns whether the path is, or is inside, a hidden entry of the home folder, such as
/// `~/.cache`. A hidden folder that contains `project` does not count.
pub fn is_within_home_dotfiles(path: &Path, project: &Path) -> bool {
    let first = path.strip_prefix(&*HOME).ok().and_then(|inner| inner.iter().next());
    first.is_some_and(|name| {
        name.as_encoded_bytes().starts_with(b".") && !project.starts_with(HOME.join(name))
    })
}

/// Returns whether the path is a small settings or cache file that a tool keeps for itself. Such
/// files change all the time, so the referee ignores them when it checks whether a bot's files have
/// changed.
pub fn is_tool_settings_or_cache_file(path: &Path, project: &Path) -> bool {
    const XDG_VARIABLES: [&str; 5] =
        ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"];
    let folders = XDG_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from);
    let mut folders = folders.chain([HOME.join("Library"), HOME.join("AppData")]);
    let is_tools = is_within_home_dotfiles(path, project)
        || folders.any(|folder| {
            folder.has_root() && path.starts_with(&folder) && !project.starts_with(&folder)
        });
    let name = file_name_of(path);
    // SQLite keeps files with these endings beside a database, and writes them even when only
    // reading.
    let database = ["-wal", "-shm", "-journal"].iter().find_map(|it| name.strip_suffix(it));
    database.is_some_and(|it| path.with_file_name(it).is_file())
        || (is_tools && !path.metadata().is_ok_and(|about| about.len() >= 1 << 20))
}

/// Returns whether the path belongs to the operating system or to an installed library. Files in
/// the bot's `project` never do, wherever the project is, except in folders such as `node_modules`.
pub fn is_system_or_library_path(path: &Path, project: &Path) -> bool {
    let is_outside = !path.starts_with(project);
    let mut folders = path.ancestors().take_while(|folder| !project.starts_with(folder));
    let is_tools = |folder: &Path| {
        let name = file_name_of(folder);
        TOOL_MANAGED_FOLDER_NAMES.contains(&name.as_str())
            || (name.starts_with("python3") && parent_folder(folder).ends_with("lib") && is_outside)
    };
    let is_on_path = || INSTALL_FOLDERS_ON_PATH.iter().any(|part| path.starts_with(part));
    (is_outside && (is_system_path(path) || is_on_path() || extension_of(path) == "pyc"))
        || folders.clone().any(is_tools)
        || folders.any(is_package_folder)
}

/// Returns the Python source file for a `.pyc` bytecode file, which Python opens in place of the
/// source. Any other path is returned unchanged.
pub fn python_source_of_bytecode(path: &Path) -> PathBuf {
    let name = file_name_of(path);
    let Some((module, _)) = name.split_once('.').filter(|(_, rest)| rest.ends_with(".pyc")) else {
        return path.to_owned();
    };
    // Python can be set to keep bytecode in a separate folder tree that repeats the source's path,
    // as Apple's Python does.
    let folder = parent_folder(path);
    let root = folder.ancestors().last().unwrap_or(folder);
    let repeated = (2..folder.iter().count())
        .map(|skipped| root.iter().chain(folder.iter().skip(skipped)).collect::<PathBuf>());
    let mut sources = repeated.map(|folder| folder.join(format!("{module}.py")));
    match folder.ends_with("__pycache__") {
        true => folder.with_file_name(format!("{module}.py")),
        false => sources.find(|source| source.is_file()).unwrap_or(path.to_owned()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn project_files_are_not_system_files() {
        for (path, is_so) in [
            ("/usr/lib/libc.so.6", true),
            ("/usr/src/app/weights.bin", false),
            ("/usr/src/app/node_modules/chalk/index.js", true),
            ("/home/ann/.pyenv/versions/3.12/lib/os.py", true),
            ("/home/ann/.cache/models/net.bin", false),
            ("/opt/models/net.bin", false),
        ] {
            assert_eq!(
                is_system_or_library_path(Path::new(path), Path::new("/usr/src/app")),
                is_so,
                "{path}"
            );
        }
        assert_eq!(
            python_source_of_bytecode(Path::new("/a/__pycache__/b.cpython-311.pyc")),
            Path::new("/a/b.py")
        );
    }
}
