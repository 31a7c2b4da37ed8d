//! Lists the system calls that take a file path, builds the seccomp filter that reports them to the
//! referee, and reads the paths from their arguments.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{c_long, seccomp_notif, sock_filter};

use super::filter::{
    ARCHITECTURE_OFFSET, SYSCALL_NUMBER_OFFSET, bpf_load_word, bpf_return, bpf_skip_unless_equal,
};
use crate::process::observer::FileAccessKind;

/// The code by which seccomp identifies the CPU architecture that the referee was compiled for
/// (`AUDIT_ARCH_*`). It is `None` on architectures where file use cannot be observed.
pub(super) const NATIVE_AUDIT_ARCH: Option<u32> = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" => Some(0xc000_003e),
    b"aarch64" => Some(0xc000_00b7),
    b"riscv64" => Some(0xc000_00f3),
    _ => None,
};

/// The position of a file path among a system call's arguments.
#[derive(Clone, Copy)]
enum PathArgumentPosition {
    /// The path is the argument at this index, and a relative path starts from the working folder.
    FromWorkingFolder(usize),
    /// The path is the argument at this index, and a relative path starts from the folder whose
    /// descriptor is the previous argument, as in `openat`.
    FromFolderDescriptor(usize),
}

/// A rule for working out what a system call does with its path, such as reading or writing.
#[derive(Clone, Copy)]
enum SyscallFileAccessRule {
    /// The system call always makes this kind of access.
    Always(FileAccessKind),
    /// The kind of access depends on the `open` flags, which are the argument after the path.
    Flags,
    /// The kind of access depends on the `open` flags, which the argument after the path points to.
    FlagsInMemory,
}

/// The system calls that take a file path. A call has one row for each access that it makes, so a
/// rename has three.
const SYSCALLS_TAKING_PATHS: &[(c_long, PathArgumentPosition, SyscallFileAccessRule)] = &[
    (libc::SYS_openat, PathArgumentPosition::FromFolderDescriptor(1), SyscallFileAccessRule::Flags),
    (
        libc::SYS_openat2,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::FlagsInMemory,
    ),
    (
        libc::SYS_execve,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Run),
    ),
    (
        libc::SYS_chdir,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_newfstatat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_statx,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_faccessat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_faccessat2,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_truncate,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Append),
    ),
    (
        libc::SYS_mkdirat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Overwrite),
    ),
    (
        libc::SYS_unlinkat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_renameat2,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Read),
    ),
    (
        libc::SYS_renameat2,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_renameat2,
        PathArgumentPosition::FromFolderDescriptor(3),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
];

/// The older system calls that take a file path, which x86-64 has besides the calls that all
/// architectures share.
#[cfg(target_arch = "x86_64")]
const LEGACY_SYSCALLS_TAKING_PATHS: &[(c_long, PathArgumentPosition, SyscallFileAccessRule)] = &[
    (libc::SYS_open, PathArgumentPosition::FromWorkingFolder(0), SyscallFileAccessRule::Flags),
    (
        libc::SYS_stat,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_lstat,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_access,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Test),
    ),
    (
        libc::SYS_creat,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Overwrite),
    ),
    (
        libc::SYS_mkdir,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Overwrite),
    ),
    (
        libc::SYS_unlink,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_rename,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Read),
    ),
    (
        libc::SYS_rename,
        PathArgumentPosition::FromWorkingFolder(0),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_rename,
        PathArgumentPosition::FromWorkingFolder(1),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_renameat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Read),
    ),
    (
        libc::SYS_renameat,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        libc::SYS_renameat,
        PathArgumentPosition::FromFolderDescriptor(3),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
];

/// The rows for `renameat` on architectures other than x86-64. On AArch64 the call has the number
/// 38, for which the `libc` crate has no name.
#[cfg(not(target_arch = "x86_64"))]
const LEGACY_SYSCALLS_TAKING_PATHS: &[(c_long, PathArgumentPosition, SyscallFileAccessRule)] = &[
    (
        38,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Read),
    ),
    (
        38,
        PathArgumentPosition::FromFolderDescriptor(1),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
    (
        38,
        PathArgumentPosition::FromFolderDescriptor(3),
        SyscallFileAccessRule::Always(FileAccessKind::Remove),
    ),
];

/// Returns a seccomp filter that blocks each system call that takes a file path until the referee
/// lets it continue. Calls that only check a path are included if `with_tests` is true. Reads and
/// writes of open files are never blocked.
pub(super) fn build_path_syscall_filter(with_tests: bool) -> Vec<sock_filter> {
    let allow = bpf_return(libc::SECCOMP_RET_ALLOW);
    let rule = |call: c_long, action| [bpf_skip_unless_equal(call as u32, 1), bpf_return(action)];
    let mut rules = vec![bpf_load_word(SYSCALL_NUMBER_OFFSET)];
    for (call, _, purpose) in SYSCALLS_TAKING_PATHS.iter().chain(LEGACY_SYSCALLS_TAKING_PATHS) {
        if with_tests || !matches!(purpose, SyscallFileAccessRule::Always(FileAccessKind::Test)) {
            rules.extend(rule(*call, libc::SECCOMP_RET_USER_NOTIF));
        }
    }
    // io_uring is disabled, because it could open files without being observed. Language runtimes
    // work without it, since most containers disable it too.
    rules.extend(rule(libc::SYS_io_uring_setup, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32));
    let if_native = bpf_skip_unless_equal(NATIVE_AUDIT_ARCH.unwrap_or_default(), rules.len() as u8);
    [bpf_load_word(ARCHITECTURE_OFFSET), if_native]
        .into_iter()
        .chain(rules)
        .chain([allow])
        .collect()
}

/// Returns the absolute paths that an intercepted system call names, each with the kind of access
/// that the call makes.
pub(super) fn read_syscall_paths(
    call: &seccomp_notif,
) -> io::Result<Vec<(PathBuf, FileAccessKind)>> {
    let process = PathBuf::from(format!("/proc/{}", call.pid));
    let memory = File::open(process.join("mem"))?;
    let arguments = call.data.args;
    let rows = SYSCALLS_TAKING_PATHS
        .iter()
        .chain(LEGACY_SYSCALLS_TAKING_PATHS)
        .filter(|row| row.0 == c_long::from(call.data.nr));
    let read = |&(_, name, purpose): &(c_long, PathArgumentPosition, SyscallFileAccessRule)| {
        let (place, folder) = match name {
            PathArgumentPosition::FromWorkingFolder(place) => (place, libc::AT_FDCWD),
            PathArgumentPosition::FromFolderDescriptor(place) => {
                (place, arguments[place - 1] as i32)
            }
        };
        let how = match purpose {
            SyscallFileAccessRule::Always(how) => how,
            SyscallFileAccessRule::Flags => {
                file_access_from_open_flags(arguments[place + 1] as i32)
            }
            SyscallFileAccessRule::FlagsInMemory => {
                let mut flags = [0; 8];
                memory.read_exact_at(&mut flags, arguments[place + 1])?;
                file_access_from_open_flags(u64::from_ne_bytes(flags) as i32)
            }
        };
        let mut bytes = [0; libc::PATH_MAX as usize];
        memory.read_at(&mut bytes, arguments[place])?;
        let text = CStr::from_bytes_until_nul(&bytes).map_err(io::Error::other)?;
        let path = Path::new(OsStr::from_bytes(text.to_bytes()));
        let start = match folder {
            // A system call with an empty path acts on a file that is already open, so there is no
            // new file use to report. The caller ignores this error.
            _ if text.is_empty() => return Err(io::ErrorKind::InvalidInput.into()),
            _ if path.is_absolute() => PathBuf::new(),
            libc::AT_FDCWD => process.join("cwd").read_link()?,
            _ => process.join(format!("fd/{folder}")).read_link()?,
        };
        Ok((start.join(path), how))
    };
    rows.map(read).collect()
}

/// Returns the kind of access that a call to `open` with these `flags` makes.
fn file_access_from_open_flags(flags: i32) -> FileAccessKind {
    match flags & (libc::O_WRONLY | libc::O_RDWR) {
        _ if flags & libc::O_PATH != 0 => FileAccessKind::Test,
        libc::O_RDONLY => FileAccessKind::Read,
        _ if flags & libc::O_TRUNC != 0 => FileAccessKind::Overwrite,
        libc::O_WRONLY if flags & libc::O_APPEND != 0 => FileAccessKind::Append,
        libc::O_WRONLY => FileAccessKind::Overwrite,
        _ => FileAccessKind::Update,
    }
}
