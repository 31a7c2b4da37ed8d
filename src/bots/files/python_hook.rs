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

use crate::base::files::{cannot_write, text_of};
use crate::base::sync::locked;
use crate::bots::cache;
use crate::process::{FileUse, Launch, Observer};

const HOOK: &str = include_str!("python_hook.py");
const LONGEST_REPORT: u64 = 1 << 16;
const PATIENCE: Duration = Duration::from_secs(10);

/// The observer of each Python bot, keyed by the random token that the bot's processes send with
/// each report.
static OBSERVERS: Mutex<BTreeMap<String, Weak<dyn Observer>>> = Mutex::new(BTreeMap::new());

/// Makes any Python process that `launch` starts report the files that it opens to the launch's
/// observer. Inside the working `copy`, checks for whether a file exists are reported too.
pub fn attach(launch: &mut Launch, copy: Option<&Path>) -> Result<()> {
    let Some(observer) = &launch.observer else { return Ok(()) };
    let token = rand::random::<u128>().to_string();
    locked(&OBSERVERS).insert(token.clone(), Arc::downgrade(observer));
    let folder = cache::sealed_entry(HOOK, |folder| {
        fs::write(folder.join("sitecustomize.py"), HOOK).with_context(|| cannot_write(folder))
    })?;
    launch.env.insert(
        "REFEREE_OPENS".into(),
        format!("{} {token} {}", port()?, copy.map(text_of).unwrap_or_default()),
    );
    put_first_on_python_path(&mut launch.env, vec![folder])
}

pub fn put_first_on_python_path(
    env: &mut BTreeMap<String, String>,
    mut folders: Vec<PathBuf>,
) -> Result<()> {
    const NAME: &str = "PYTHONPATH";
    if !folders.is_empty() {
        let usual = env.get(NAME).map(Into::into).or_else(|| std::env::var_os(NAME));
        folders.extend(usual.iter().flat_map(std::env::split_paths));
        env.insert(NAME.into(), std::env::join_paths(folders)?.to_string_lossy().into_owned());
    }
    Ok(())
}

/// Returns the local TCP port to which Python bots report the files that they open. The first call
/// starts listening on the port.
fn port() -> Result<u16> {
    static PORT: Mutex<Option<u16>> = Mutex::new(None);
    let mut port = locked(&PORT);
    if let Some(port) = *port {
        return Ok(port);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context(
        "cannot open the local port on which Python bots report the files that they use",
    )?;
    let address = listener.local_addr()?;
    std::thread::Builder::new().spawn(move || {
        for stream in listener.incoming().flatten() {
            // Each report gets its own thread, so that hashing one bot's large file does not delay
            // another bot.
            let _ = std::thread::Builder::new().spawn(move || hear(stream));
        }
    })?;
    Ok(*port.insert(address.port()))
}

/// Reads one report of a file use from a Python bot, passes it to the bot's observer, and replies
/// so that the bot continues.
fn hear(mut stream: TcpStream) -> Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut line = String::new();
    BufReader::new(&stream).take(LONGEST_REPORT).read_line(&mut line)?;
    let (token, path, how): (String, PathBuf, FileUse) = serde_json::from_str(&line)?;
    let observer = locked(&OBSERVERS).get(&token).and_then(Weak::upgrade);
    observer.into_iter().for_each(|observer| observer.saw(&path, how));
    Ok(stream.write_all(b"\n")?)
}
