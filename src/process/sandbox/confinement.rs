//! Builds the bubblewrap command that runs a program in the sandbox, where it sees only the
//! system's folders and the files that it is given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folder_copy::FolderCopyPlan;
use super::limits::{SANDBOX_HOME_FOLDER, SANDBOX_USER_NAME, SCRATCH_SPACE_BYTES};
use crate::base::files::path_to_string;
use crate::process::launch::LaunchSpec;
use crate::process::os;

/// The size of `/tmp` and of `/dev/shm` for a sandboxed build. It is larger than for a bot, because
/// compilers keep large intermediate files in `/tmp`.
const BUILD_TEMP_FOLDER_BYTES: u64 = 1 << 30;

const SYSTEM_FOLDERS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// The folders that numerical libraries read to learn about the CPU cores and their caches.
const CPU_INFO_FOLDERS: [&str; 2] = ["/sys/devices/system/cpu", "/sys/devices/system/node"];
const SYSTEM_PROGRAM_SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/games";

/// The name prefixes of the entries of `/etc` that the sandbox shows, because programs need them to
/// start. The rest of `/etc` is hidden, since it may hold secrets.
const ALLOWED_ETC_NAME_PREFIXES: [&str; 8] = [
    "alternatives",
    "ld.so",
    "localtime",
    "java",
    "python",
    "perl",
    "crypto-policies",
    "mime.types",
];

/// The installed bubblewrap program (`bwrap`), which builds the sandbox, and the optional features
/// that its version has.
#[derive(Clone)]
pub struct Bubblewrap {
    pub(super) path: PathBuf,
    /// Whether bubblewrap can limit the size of a tmpfs with `--size`, which version 0.7 added.
    pub(super) can_limit_tmpfs_size: bool,
    /// Whether bubblewrap can forbid new user namespaces with `--disable-userns`, which version 0.8
    /// added.
    pub(super) can_forbid_namespaces: bool,
}

/// The files and folders that one sandboxed program may use, besides the system's folders. All
/// paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct SandboxFileAccess {
    /// The files and folders that the program may read.
    pub readable: Vec<PathBuf>,
    /// The files and folders that the program must not see, even if they are inside a readable
    /// folder.
    pub hidden: Vec<PathBuf>,
    /// The folder that a build may write its results to.
    pub writable: Option<PathBuf>,
    /// The folder that the bot runs in. Each process gets its own writable copy of the folder,
    /// which holds only the files that the bot may read.
    pub bot_folder: Option<PathBuf>,
    /// The folders that are put at the front of `PATH`, before the system's folders.
    pub extra_path_folders: Vec<PathBuf>,
    /// The folder that `pip install --user` installs into, if it holds any packages.
    pub python_user_base: Option<PathBuf>,
}

/// The way in which a file or folder appears inside the sandbox.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mount {
    Hidden,
    Readable,
    Writable,
    /// The path is a writable copy of the bot's folder, which disappears when the process ends.
    Copied,
}

/// Returns a command that runs `launch` inside a bubblewrap sandbox, with the files that `access`
/// allows.
pub fn wrap_in_sandbox(
    bubblewrap: &Bubblewrap,
    launch: &LaunchSpec,
    access: &SandboxFileAccess,
) -> LaunchSpec {
    let mut argv = vec![bubblewrap.path.to_string_lossy().into_owned()];
    let mut add = |words: &[&str]| argv.extend(words.iter().map(|&word| word.to_owned()));
    // `--new-session` is not used, because it would take the bot out of the process group that the
    // referee pauses. Instead, the process gives up its controlling terminal as it starts.
    add(&["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"]);
    add(&["--unshare-cgroup-try", "--die-with-parent", "--cap-drop", "ALL"]);
    if os::is_running_as_host_root() {
        // When the referee runs as root, the sandbox runs as the user `nobody`, who could not use
        // files that root owns. These capabilities restore that access. They apply only inside the
        // sandbox's user namespace, so they give no access to other users' files.
        for right in ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"] {
            add(&["--cap-add", right]);
        }
    } else if bubblewrap.can_forbid_namespaces {
        add(&["--unshare-user", "--disable-userns"]);
    } else {
        add(&["--unshare-user"]);
    }
    add(&["--proc", "/proc", "--dev", "/dev"]);
    let sized = |bytes: u64| match bubblewrap.can_limit_tmpfs_size {
        true => vec!["--size".to_owned(), bytes.to_string()],
        false => Vec::new(),
    };
    let scratch_bytes =
        if access.writable.is_some() { BUILD_TEMP_FOLDER_BYTES } else { SCRATCH_SPACE_BYTES };
    for scratch in [SANDBOX_HOME_FOLDER, "/dev/shm"] {
        sized(scratch_bytes).iter().for_each(|word| add(&[word]));
        add(&["--tmpfs", scratch]);
    }

    let mut mounts = plan_mounts(access);
    let own_folder = plan_bot_folder_copy(access, &mut mounts);
    let mut sealed = vec!["/dev".to_owned(), "/".to_owned()];
    for (path, mount) in mounts {
        let text = path.to_string_lossy();
        match mount {
            Mount::Readable => add(&["--ro-bind-try", &text, &text]),
            Mount::Writable => add(&["--bind", &text, &text]),
            Mount::Copied => own_folder.iter().for_each(|folder| {
                sized(folder.tmpfs_size_bytes()).iter().for_each(|word| add(&[word]));
                add(&["--tmpfs", &text]);
                folder.mount_arguments().iter().flatten().for_each(|word| add(&[word]));
            }),
            Mount::Hidden if path.is_dir() => {
                add(&["--tmpfs", &text]);
                sealed.push(text.into_owned());
            }
            Mount::Hidden => add(&["--ro-bind", "/dev/null", &text]),
        }
    }
    let dir = launch.dir.to_string_lossy();
    add(&["--dir", &dir, "--chdir", &dir]);
    sealed.iter().for_each(|folder| add(&["--remount-ro", folder]));

    // A bot's environment variables are set inside the sandbox, because a variable such as
    // `LD_PRELOAD` must not affect bubblewrap itself.
    for (name, value) in sandbox_environment_variables(launch, access) {
        add(&["--setenv", &name, &value]);
    }
    add(&["--"]);
    argv.extend(own_folder.iter().flat_map(FolderCopyPlan::folder_copy_command_prefix));
    argv.extend_from_slice(&launch.argv);
    LaunchSpec {
        is_sandboxed: true,
        writable_folder: access.writable.clone(),
        ..LaunchSpec::new(argv, Path::new("/"))
    }
}

/// Returns all the environment variables that a sandboxed program gets.
pub(super) fn sandbox_environment_variables(
    launch: &LaunchSpec,
    access: &SandboxFileAccess,
) -> Vec<(String, String)> {
    let folders = access.extra_path_folders.iter().map(|folder| format!("{}:", folder.display()));
    let path: String = folders.chain([SYSTEM_PROGRAM_SEARCH_PATH.to_owned()]).collect();
    let basics = [
        ("PATH", path.as_str()),
        ("HOME", SANDBOX_HOME_FOLDER),
        ("TMPDIR", SANDBOX_HOME_FOLDER),
        ("LANG", "C.UTF-8"),
        ("USER", SANDBOX_USER_NAME),
        ("LOGNAME", SANDBOX_USER_NAME),
    ];
    let basics = basics.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let packages =
        access.python_user_base.iter().map(|it| ("PYTHONUSERBASE".into(), path_to_string(it)));
    basics.into_iter().chain(packages).chain(launch.env.clone()).collect()
}

/// Returns the mounts that the sandbox needs. They are sorted by path, so that a folder is mounted
/// before anything inside it.
fn plan_mounts(access: &SandboxFileAccess) -> BTreeMap<PathBuf, Mount> {
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| {
        ALLOWED_ETC_NAME_PREFIXES
            .iter()
            .any(|name| entry.file_name().to_string_lossy().starts_with(name))
    });
    let system = SYSTEM_FOLDERS.into_iter().chain(CPU_INFO_FOLDERS).map(PathBuf::from);
    let system = system.chain(settings.map(|entry| entry.path()));

    let mut wanted: BTreeMap<PathBuf, Mount> = access
        .hidden
        .iter()
        .filter(|path| path.exists())
        .map(|path| (path.clone(), Mount::Hidden))
        .collect();
    wanted
        .extend(system.chain(access.readable.iter().cloned()).map(|path| (path, Mount::Readable)));
    wanted.extend(access.writable.iter().map(|path| (path.clone(), Mount::Writable)));

    // Redundant mounts are dropped. A path needs its own mount only if its access (hidden, readable
    // or writable) differs from that of the mounted folder that contains it. A path outside every
    // mounted folder is already hidden.
    let mut needed = BTreeMap::new();
    for (path, mount) in wanted {
        if mount != enclosing_mount(&path, &needed) {
            needed.insert(path, mount);
        }
    }
    needed
}

/// Returns how `path` appears in the sandbox, which the innermost of the `mounts` that contain it
/// decides.
fn enclosing_mount(path: &Path, mounts: &BTreeMap<PathBuf, Mount>) -> Mount {
    path.ancestors().find_map(|outer| mounts.get(outer)).copied().unwrap_or(Mount::Hidden)
}

/// Replaces the read-only `mounts` of the bot's own files with one mount for a writable copy of its
/// folder, and returns what to copy. Returns `None`, and changes nothing, if the bot has no folder
/// that can be copied.
fn plan_bot_folder_copy<'a>(
    access: &'a SandboxFileAccess,
    mounts: &mut BTreeMap<PathBuf, Mount>,
) -> Option<FolderCopyPlan<'a>> {
    let path = access.bot_folder.as_ref().filter(|path| path.parent().is_some())?;
    let folder = if enclosing_mount(path, mounts) == Mount::Readable {
        let hidden = mounts.iter().filter(|(_, mount)| **mount == Mount::Hidden);
        FolderCopyPlan::for_whole_folder(
            path,
            &Vec::from_iter(hidden.map(|(path, _)| path.clone())),
        )
    } else {
        let readable = mounts.iter().filter(|(_, mount)| **mount == Mount::Readable);
        let files = readable.map(|(file, _)| file.clone());
        let files = files.filter(|it| it.starts_with(path) && it.is_file() && !it.is_symlink());
        FolderCopyPlan::for_selected_paths(path, files.collect())
    };
    if folder.needs_too_many_mounts() {
        return None;
    }
    mounts.retain(|file, _| !folder.is_copied(file));
    mounts.insert(path.clone(), Mount::Copied);
    Some(folder)
}
