//! What a finished command printed, and checks on it.

use std::process::{Command, Output};

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Outcome {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { code: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Outcome {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Outcome {
        expect_in(&self.stdout, text);
        self
    }

    #[track_caller]
    pub fn notes(self, text: &str) -> Outcome {
        expect_in(&self.stderr, text);
        self
    }

    #[track_caller]
    pub fn refuses(self, reason: &str) -> Outcome {
        self.exits(2).notes(reason)
    }
}

#[track_caller]
pub fn expect_in(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
