//! Reads a class's submissions from folders, zips and the downloads of course websites, and gives
//! students pseudonyms.

pub mod anonymity;
mod archive;
mod attempts;
mod canvas;
mod downloads;
pub mod folder;
pub mod found_submission;
mod gradescope;
mod moodle;
mod repeats;
mod submission_bot;
mod unpack_uploads;

pub use folder::{ExpectedFolderContents, find_roster};
