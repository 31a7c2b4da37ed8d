//! Runs a program such as a compiler until it exits, and then kills any processes that it left
//! behind, as is done for a bot.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::exit::ProcessExit;
use super::launch::LaunchSpec;
use super::link::ProcessLink;
use super::sandbox::BuildDiskQuota;
use super::signals::CancelToken;
use super::stopwatch::Stopwatch;
use super::traffic_recorder::{TrafficKind, TrafficRecorder};
use crate::base::error::is_resource_exhausted;
use crate::base::sync::lock_ignoring_poison;
use crate::base::text::{format_short_duration, without_colours};

/// How many bytes are kept from the start of a failed program's output, and how many from its end.
/// A compiler's first errors are the useful ones, but `make` may print many warnings before them.
const OUTPUT_HEAD_AND_TAIL_BYTES: usize = 4096;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// The start and the end of a program's output, which are shown if the program fails.
#[derive(Default)]
struct OutputExcerpt {
    start: Vec<u8>,
    end: Vec<u8>,
    /// Whether output between `start` and `end` has been dropped.
    has_gap: bool,
}

impl TrafficRecorder for Mutex<OutputExcerpt> {
    fn record(&self, _: u64, _: TrafficKind, bytes: &[u8]) -> Result<()> {
        let kept = &mut *lock_ignoring_poison(self);
        let (start, end) =
            bytes.split_at(bytes.len().min(OUTPUT_HEAD_AND_TAIL_BYTES - kept.start.len()));
        kept.start.extend(start);
        kept.end.extend(end);
        kept.has_gap |= kept.end.len() > OUTPUT_HEAD_AND_TAIL_BYTES;
        kept.end.drain(..kept.end.len().saturating_sub(OUTPUT_HEAD_AND_TAIL_BYTES));
        Ok(())
    }
}

impl OutputExcerpt {
    fn to_text(&self) -> String {
        let gap: &[u8] = if self.has_gap { b"\n[... some output is left out ...]\n" } else { b"" };
        let bytes = without_colours(&[&self.start, gap, &self.end].concat());
        String::from_utf8_lossy(&bytes).trim_end().to_owned()
    }
}

/// The way in which a program such as a compiler failed. Each message is written to follow the
/// program's name, as in "make exited with status 2".
#[derive(Debug, thiserror::Error)]
pub enum ProgramFailure {
    #[error("could not be started: {0}")]
    NotStarted(io::Error),
    /// The program broke the sandbox's limit on disk space. The text says how.
    #[error("{0}")]
    OverQuota(String),
    #[error("{exit}\n{output}")]
    Exited { exit: ProcessExit, output: String },
    #[error("did not finish within {}\n{output}", format_short_duration(*limit))]
    TimedOut { limit: Duration, output: String },
}

/// Runs a program until it exits or the time `limit` passes, and returns its stdout if it succeeds.
/// The inner error is the program's failure, and the outer error is the referee's.
pub fn run_to_completion(
    launch: &LaunchSpec,
    limit: Duration,
) -> Result<Result<String, ProgramFailure>> {
    let cancel_token = CancelToken::current_build_token();
    let excerpt = Arc::new(Mutex::new(OutputExcerpt::default()));
    let mut quota = launch.writable_folder.as_deref().map(BuildDiskQuota::new);
    let mut link =
        match ProcessLink::open(launch, None, Some(excerpt.clone()), cancel_token.clone()) {
            Ok(link) => link,
            Err(error) if is_resource_exhausted(&error) => {
                return Err(anyhow::Error::new(error).context("cannot start a process"));
            }
            Err(error) => return Ok(Err(ProgramFailure::NotStarted(error))),
        };
    link.close_input();
    let mut watch = Stopwatch::start(limit);
    let exit = loop {
        let exit = link.collect_output(CANCEL_CHECK_INTERVAL, |_| false)?;
        watch.update_elapsed_time(CANCEL_CHECK_INTERVAL);
        cancel_token.ensure_not_cancelled()?;
        if let Some(excess) =
            quota.as_mut().and_then(|quota| quota.detect_quota_violation(exit.is_some()))
        {
            // Only the exceeded disk quota is reported. The program's own error output is left out,
            // because it would wrongly suggest a problem with the disk itself.
            return Ok(Err(ProgramFailure::OverQuota(excess)));
        }
        match exit {
            Some(ProcessExit::Status(0)) => {
                return Ok(Ok(String::from_utf8_lossy(link.unread_stdout()).into_owned()));
            }
            None if !watch.remaining().is_zero() => {}
            exit => break exit,
        }
    };
    excerpt.record(0, TrafficKind::OtherOutput, link.unread_stdout())?;
    let output = lock_ignoring_poison(&excerpt).to_text();
    Ok(Err(match exit {
        Some(exit) => ProgramFailure::Exited { exit, output },
        None => ProgramFailure::TimedOut { limit, output },
    }))
}
