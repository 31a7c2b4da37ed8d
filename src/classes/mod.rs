//! Reads a class's submissions from folders, zips and the downloads of course websites, and gives
//! students pseudonyms.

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
