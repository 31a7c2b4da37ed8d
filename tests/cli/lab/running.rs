//! Commands that are still running, and waiting for what they do.

use std::process::Child;
use std::time::{Duration, Instant};

use super::{Outcome, Signal, signal};

/// A process in the background. It is killed if the test fails first.
pub struct Running(pub Option<Child>);

impl Running {
    pub fn id(&self) -> i32 {
        self.0.as_ref().unwrap().id() as i32
    }

    pub fn finish(mut self) -> Outcome {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    pub fn stop_with(self, how: Signal) -> Outcome {
        signal(self.id(), how);
        self.finish()
    }

    /// Reads stdout up to the first line that holds `marker`, and gives what follows the marker.
    pub fn read_past(&mut self, marker: &str) -> String {
        let lines = std::io::BufRead::lines(std::io::BufReader::new(
            self.0.as_mut().unwrap().stdout.as_mut().unwrap(),
        ));
        lines
            .map(Result::unwrap)
            .find_map(|line| Some(line.split_once(marker)?.1.to_owned()))
            .expect(marker)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[track_caller]
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {event}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
