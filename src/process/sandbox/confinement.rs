//! Wraps a launch in bubblewrap, so that it sees only the system and what it is given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::limits::{HOME, SCRATCH_BYTES, USER_NAME};
use super::own_folder::OwnFolder;
use crate::base::files::text_of;
use crate::process::launch::Launch;
use crate::process::os;

/// Compilers keep large intermediate files in `/tmp`.
const BUILD_SCRATCH_BYTES: u64 = 1 << 30;

const SYSTEM_FOLDERS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// Numerical libraries read these folders to learn about the cores and their caches.
const CPU_INFORMATION: [&str; 2] = ["/sys/devices/system/cpu", "/sys/devices/system/node"];
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/games";

/// The entries of `/etc` that programs need in order to start; the rest may hold secrets.
const SYSTEM_SETTINGS: [&str; 8] = [
    "alternatives",
    "ld.so",
    "localtime",
    "java",
    "python",
    "perl",
    "crypto-policies",
    "mime.types",
];

#[derive(Clone)]
pub struct Bubblewrap {
    pub(super) path: PathBuf,
    /// Since 0.7.
    pub(super) can_size_scratch: bool,
    /// Since 0.8.
    pub(super) can_forbid_namespaces: bool,
}

/// What one sandboxed program may reach, besides the system. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub readable: Vec<PathBuf>,
    /// Covered up where they lie inside something readable.
    pub hidden: Vec<PathBuf>,
    /// Where a build puts its results.
    pub writable: Option<PathBuf>,
    /// The folder that the bot runs in. Each process gets a copy of it to write in, with those of its
    /// files that are readable.
    pub own_folder: Option<PathBuf>,
    /// Searched for programs before the system's folders.
    pub path: Vec<PathBuf>,
    /// The folder that `pip install --user` installs into, if it holds any packages.
    pub python_user_base: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mount {
    Hidden,
    Readable,
    Writable,
    Copied,
}

pub fn confine(bubblewrap: &Bubblewrap, launch: &Launch, access: &Access) -> Launch {
    let mut argv = vec![bubblewrap.path.to_string_lossy().into_owned()];
    let mut add = |words: &[&str]| argv.extend(words.iter().map(|&word| word.to_owned()));
    // No `--new-session`: it would take the bot out of the group that is paused. The terminal is
    // given up at the start instead.
    add(&["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"]);
    add(&["--unshare-cgroup-try", "--die-with-parent", "--cap-drop", "ALL"]);
    if os::is_host_root() {
        // It is started as another user, in a namespace where these give it root's files, no more.
        for right in ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"] {
            add(&["--cap-add", right]);
        }
    } else if bubblewrap.can_forbid_namespaces {
        add(&["--unshare-user", "--disable-userns"]);
    } else {
        add(&["--unshare-user"]);
    }
    add(&["--proc", "/proc", "--dev", "/dev"]);
    let sized = |bytes: u64| match bubblewrap.can_size_scratch {
        true => vec!["--size".to_owned(), bytes.to_string()],
        false => Vec::new(),
    };
    let scratch_bytes = if access.writable.is_some() { BUILD_SCRATCH_BYTES } else { SCRATCH_BYTES };
    for scratch in [HOME, "/dev/shm"] {
        sized(scratch_bytes).iter().for_each(|word| add(&[word]));
        add(&["--tmpfs", scratch]);
    }

    let mut mounts = mounts(access);
    let own_folder = take_own_folder(access, &mut mounts);
    let mut sealed = vec!["/dev".to_owned(), "/".to_owned()];
    for (path, mount) in mounts {
        let text = path.to_string_lossy();
        match mount {
            Mount::Readable => add(&["--ro-bind-try", &text, &text]),
            Mount::Writable => add(&["--bind", &text, &text]),
            Mount::Copied => own_folder.iter().for_each(|folder| {
                sized(folder.capacity()).iter().for_each(|word| add(&[word]));
                add(&["--tmpfs", &text]);
                folder.mounts().iter().flatten().for_each(|word| add(&[word]));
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

    // A bot's variables are set inside: `LD_PRELOAD`, say, must not reach bubblewrap itself.
    for (name, value) in environment(launch, access) {
        add(&["--setenv", &name, &value]);
    }
    add(&["--"]);
    argv.extend(own_folder.iter().flat_map(OwnFolder::command_prefix));
    argv.extend_from_slice(&launch.argv);
    Launch {
        is_sandboxed: true,
        writable: access.writable.clone(),
        ..Launch::new(argv, Path::new("/"))
    }
}

/// All the variables that a confined program has.
pub(super) fn environment(launch: &Launch, access: &Access) -> Vec<(String, String)> {
    let folders = access.path.iter().map(|folder| format!("{}:", folder.display()));
    let path: String = folders.chain([SYSTEM_PATH.to_owned()]).collect();
    let basics = [
        ("PATH", path.as_str()),
        ("HOME", HOME),
        ("TMPDIR", HOME),
        ("LANG", "C.UTF-8"),
        ("USER", USER_NAME),
        ("LOGNAME", USER_NAME),
    ];
    let basics = basics.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let packages = access.python_user_base.iter().map(|it| ("PYTHONUSERBASE".into(), text_of(it)));
    basics.into_iter().chain(packages).chain(launch.env.clone()).collect()
}

/// In order of path, so that a mount comes after the mounts that hold it.
fn mounts(access: &Access) -> BTreeMap<PathBuf, Mount> {
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| {
        SYSTEM_SETTINGS.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name))
    });
    let system = SYSTEM_FOLDERS.into_iter().chain(CPU_INFORMATION).map(PathBuf::from);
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

    // A mount is needed only where it differs from what surrounds it, and the outermost is hidden.
    let mut needed = BTreeMap::new();
    for (path, mount) in wanted {
        if mount != mount_around(&path, &needed) {
            needed.insert(path, mount);
        }
    }
    needed
}

/// Returns the kind of the innermost of `mounts` that holds `path`.
fn mount_around(path: &Path, mounts: &BTreeMap<PathBuf, Mount>) -> Mount {
    path.ancestors().find_map(|outer| mounts.get(outer)).copied().unwrap_or(Mount::Hidden)
}

/// Replaces the mounts of the bot's own files with the mount of their copy, and returns what is to be copied.
fn take_own_folder<'a>(
    access: &'a Access,
    mounts: &mut BTreeMap<PathBuf, Mount>,
) -> Option<OwnFolder<'a>> {
    let path = access.own_folder.as_ref().filter(|path| path.parent().is_some())?;
    let folder = if mount_around(path, mounts) == Mount::Readable {
        let hidden = mounts.iter().filter(|(_, mount)| **mount == Mount::Hidden);
        OwnFolder::whole(path, &Vec::from_iter(hidden.map(|(path, _)| path.clone())))
    } else {
        let readable = mounts.iter().filter(|(_, mount)| **mount == Mount::Readable);
        let files = readable.map(|(file, _)| file.clone());
        let files = files.filter(|it| it.starts_with(path) && it.is_file() && !it.is_symlink());
        OwnFolder::with_entries(path, files.collect())
    };
    if folder.needs_too_many_mounts() {
        return None;
    }
    mounts.retain(|file, _| !folder.is_copied(file));
    mounts.insert(path.clone(), Mount::Copied);
    Some(folder)
}
