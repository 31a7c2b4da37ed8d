//! Learns which files a Python bot opens through Python's audit hook, on systems where the referee
//! cannot watch another process's file access.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::base::files::{cannot_write_message, path_to_string};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::cache;
use crate::process::{FileAccessKind, FileObserver, LaunchSpec};

const HOOK_SOURCE: &str = include_str!("python_hook.py");
const MAX_FILE_USE_REPORT_BYTES: u64 = 1 << 16;
const FILE_USE_REPORT_TIMEOUT: Duration = Duration::from_secs(10);

/// The object that records which files each Python bot opens, keyed by the random token that the
/// bot's processes send with each report of an opened file.
static FILE_OBSERVERS_BY_TOKEN: Mutex<BTreeMap<String, Weak<dyn FileObserver>>> =
    Mutex::new(BTreeMap::new());

/// Makes any Python process that `launch` starts report the files that it opens to
/// `launch.observer`. Inside `copy`, the copy of the project that the bot runs in, checks for
/// whether a file exists are reported too.
pub fn install_audit_hook(launch: &mut LaunchSpec, copy: Option<&Path>) -> Result<()> {
    let Some(observer) = &launch.observer else { return Ok(()) };
    let token = rand::random::<u128>().to_string();
    lock_ignoring_poison(&FILE_OBSERVERS_BY_TOKEN).insert(token.clone(), Arc::downgrade(observer));
    let folder = cache::get_or_create_verified_cache_folder(HOOK_SOURCE, |folder| {
        fs::write(folder.join("sitecustomize.py"), HOOK_SOURCE)
            .with_context(|| cannot_write_message(folder))
    })?;
    launch.env.insert(
        "REFEREE_OPENS".into(),
        format!(
            "{} {token} {}",
            port_for_file_use_reports()?,
            copy.map(path_to_string).unwrap_or_default()
        ),
    );
    put_first_on_python_path(&mut launch.env, vec![folder])
}

pub fn put_first_on_python_path(
    env: &mut BTreeMap<String, String>,
    mut folders: Vec<PathBuf>,
) -> Result<()> {
    const PYTHON_PATH_VAR: &str = "PYTHONPATH";
    if !folders.is_empty() {
        let usual =
            env.get(PYTHON_PATH_VAR).map(Into::into).or_else(|| std::env::var_os(PYTHON_PATH_VAR));
        folders.extend(usual.iter().flat_map(std::env::split_paths));
        env.insert(
            PYTHON_PATH_VAR.into(),
            std::env::join_paths(folders)?.to_string_lossy().into_owned(),
        );
    }
    Ok(())
}

/// Returns the local TCP port to which Python bots report the files that they open. The first call
/// starts listening on the port.
fn port_for_file_use_reports() -> Result<u16> {
    static LISTENER_PORT: Mutex<Option<u16>> = Mutex::new(None);
    let mut port = lock_ignoring_poison(&LISTENER_PORT);
    if let Some(port) = *port {
        return Ok(port);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context(
        "cannot open a network port on this computer (127.0.0.1), which the referee needs to see \
         which files a Python bot uses. Check that no firewall blocks local connections",
    )?;
    let address = listener.local_addr()?;
    std::thread::Builder::new().spawn(move || {
        for stream in listener.incoming().flatten() {
            // Each report gets its own thread, so that hashing one bot's large file does not delay
            // another bot.
            let _ = std::thread::Builder::new().spawn(move || handle_file_use_report(stream));
        }
    })?;
    Ok(*port.insert(address.port()))
}

/// Reads one message in which a Python bot reports using a file, passes it to that bot's
/// `FileObserver` to be recorded, and replies so that the bot continues.
fn handle_file_use_report(mut stream: TcpStream) -> Result<()> {
    stream.set_read_timeout(Some(FILE_USE_REPORT_TIMEOUT))?;
    let mut line = String::new();
    BufReader::new(&stream).take(MAX_FILE_USE_REPORT_BYTES).read_line(&mut line)?;
    let (token, path, how): (String, PathBuf, FileAccessKind) = serde_json::from_str(&line)?;
    let observer =
        lock_ignoring_poison(&FILE_OBSERVERS_BY_TOKEN).get(&token).and_then(Weak::upgrade);
    observer.into_iter().for_each(|observer| observer.record_file_access(&path, how));
    Ok(stream.write_all(b"\n")?)
}
