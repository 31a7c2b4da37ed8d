//! Tells the system and installed libraries, which are no part of any bot, from people's own files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::base::files::{extension_of, folder_of, name_of};

const SYSTEM: [&str; 18] = [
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

/// Folders that package managers and other tools fill.
const TOOLS_FOLDERS: [&str; 18] = [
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

/// The parts of an installation, beside its `bin`.
const PARTS: [&str; 4] = ["bin", "lib", "lib64", "libexec"];

/// The parts of the installations that `PATH` leads to.
static ON_PATH: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.ends_with("bin"));
    let prefixes =
        folders.flat_map(dunce::canonicalize).map(|folder| folder_of(&folder).to_owned());
    prefixes.flat_map(|prefix| PARTS.map(|part| prefix.join(part))).collect()
});

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
        && !path.starts_with("/dev/shm")
        && !path.starts_with("/run/media")
}

/// A bot's `project` is its own wherever it lies, but for what tools have installed in it.
pub fn is_installed(path: &Path, project: &Path) -> bool {
    let is_outside = !path.starts_with(project);
    let mut folders = path.ancestors().take_while(|folder| !project.starts_with(folder));
    let is_tools = |folder: &Path| {
        let name = name_of(folder);
        TOOLS_FOLDERS.contains(&name.as_str())
            || (name.starts_with("python3") && folder_of(folder).ends_with("lib") && is_outside)
    };
    let is_environment =
        |folder: &Path| ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists());
    (is_outside && (is_system(path) || ON_PATH.iter().any(|part| path.starts_with(part))))
        || folders.clone().any(is_tools)
        || folders.any(is_environment)
}

/// The file that an opened `path` stands for. Python reads a module's bytecode in place of its source.
pub fn source_of(path: &Path) -> PathBuf {
    let folder = folder_of(path);
    if !folder.ends_with("__pycache__") || extension_of(path) != "pyc" {
        return path.to_owned();
    }
    let name = name_of(path);
    folder.with_file_name(format!("{}.py", name.split('.').next().unwrap_or_default()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_its_own_wherever_it_lies() {
        for (path, is_so) in [
            ("/usr/lib/libc.so.6", true),
            ("/usr/src/app/weights.bin", false),
            ("/usr/src/app/node_modules/chalk/index.js", true),
            ("/home/ann/.pyenv/versions/3.12/lib/os.py", true),
            ("/home/ann/.cache/models/net.bin", false),
            ("/opt/models/net.bin", false),
        ] {
            assert_eq!(is_installed(Path::new(path), Path::new("/usr/src/app")), is_so, "{path}");
        }
        assert_eq!(source_of(Path::new("/a/__pycache__/b.cpython-311.pyc")), Path::new("/a/b.py"));
    }
}
