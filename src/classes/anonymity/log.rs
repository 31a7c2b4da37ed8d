//! Censors a bot's stderr on its way to the log.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::censor::Censor;
use crate::base::sync::locked;
use crate::process::{Tap, Traffic};

const LONGEST_LINE: usize = 1 << 16;

pub struct CensoredLog<T: Tap> {
    log: T,
    censor: Censor,
    /// The game, and the line that has not ended yet: a name may be written in pieces.
    held: Mutex<(u64, Vec<u8>)>,
}

impl<T: Tap> CensoredLog<T> {
    pub fn new(log: T, censor: Censor) -> CensoredLog<T> {
        CensoredLog { log, censor, held: Mutex::default() }
    }

    fn pass_on(&self, game: u64, bytes: &[u8]) -> Result<()> {
        match bytes.is_empty() {
            true => Ok(()),
            false => self.log.record(game, Traffic::Aside, &self.censor.bytes(bytes)),
        }
    }
}

impl<T: Tap> Tap for CensoredLog<T> {
    fn record(&self, game: u64, traffic: Traffic, bytes: &[u8]) -> Result<()> {
        if traffic != Traffic::Aside {
            return Ok(());
        }
        let (held_game, held) = &mut *locked(&self.held);
        *held_game = game;
        held.extend_from_slice(bytes);
        let whole = match held.len() > LONGEST_LINE {
            true => held.len(),
            false => memchr::memrchr(b'\n', held).map_or(0, |end| end + 1),
        };
        self.pass_on(game, held.drain(..whole).as_slice())
    }
}

impl<T: Tap> Drop for CensoredLog<T> {
    fn drop(&mut self) {
        let (game, held) =
            std::mem::take(self.held.get_mut().unwrap_or_else(PoisonError::into_inner));
        // The run is over, and half a line of stderr is not worth failing it.
        let _ = self.pass_on(game, &held);
    }
}
