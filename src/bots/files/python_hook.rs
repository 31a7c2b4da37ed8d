//! Observes Python's opens through its audit hook, on systems that show no other program's.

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
use crate::process::{Launch, Observer, Use};

const HOOK: &str = include_str!("python_hook.py");
const LONGEST_REPORT: u64 = 1 << 16;
const PATIENCE: Duration = Duration::from_secs(10);

/// By the token that their programs give.
static OBSERVERS: Mutex<BTreeMap<String, Weak<dyn Observer>>> = Mutex::new(BTreeMap::new());

/// Has any Python that `launch` starts report to its observer. In the folder of
/// a working `copy`, it reports tests for a file too.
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

/// Starts listening, the first time.
fn port() -> Result<u16> {
    static PORT: Mutex<Option<u16>> = Mutex::new(None);
    let mut port = locked(&PORT);
    if let Some(port) = *port {
        return Ok(port);
    }
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen for Python bots")?;
    let address = listener.local_addr()?;
    std::thread::Builder::new().spawn(move || {
        for stream in listener.incoming().flatten() {
            // One bot's large file must not hold up another bot.
            let _ = std::thread::Builder::new().spawn(move || hear(stream));
        }
    })?;
    Ok(*port.insert(address.port()))
}

fn hear(mut stream: TcpStream) -> Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut line = String::new();
    BufReader::new(&stream).take(LONGEST_REPORT).read_line(&mut line)?;
    let (token, path, how): (String, PathBuf, Use) = serde_json::from_str(&line)?;
    let observer = locked(&OBSERVERS).get(&token).and_then(Weak::upgrade);
    observer.into_iter().for_each(|observer| observer.saw(&path, how));
    Ok(stream.write_all(b"\n")?)
}
