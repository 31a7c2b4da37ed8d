//! Takes work as it is handed in: zips, the downloads of course websites, and pseudonyms for their students.

pub mod anonymity;
mod archive;
mod attempts;
mod canvas;
mod downloads;
pub mod folder;
mod gather;
mod gradescope;
pub mod hand_in;
mod moodle;
mod repeats;
mod work;

pub use folder::{Expecting, find_roster};
