//! Run folders that a release wrote. They must open, whole, for good: never write them anew.

mod format1;
mod format2;

use crate::lab::{Lab, PROJECT};

/// A lab with two copies of a stored folder: `run` to work on, and `old` to compare with.
pub fn with_old_run(name: &str) -> Lab {
    let lab = Lab::new();
    let old = format!("{PROJECT}/tests/runs/{name}");
    for (file, contents) in lab.snapshot(&old) {
        let inside = file.strip_prefix(lab.path(&old)).unwrap().display();
        lab.write(&format!("run/{inside}"), &contents);
        lab.write(&format!("old/{inside}"), &contents);
    }
    lab
}
