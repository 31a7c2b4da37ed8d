//! Which files a bot is made of, and the copies that are made of them.
//!
//! In a plain run a bot plays where it lies, and its files are checked. Everywhere else it plays a
//! snapshot, which is a real copy of its project. Watching which files it opens only makes lists.
//!
//! | Step | Type |
//! |---|---|
//! | Find the files of a project | `Scanner`, which makes a `Listing` |
//! | Decide what a bot's copy holds | `Snapshotter`, which makes a `Snapshot` |
//! | Keep each file once | `Store` |
//! | Make the folder that it runs in | `WorkingCopy` |
//! | List the files that it uses | `Tracker`, which fills a `FileList` |

pub mod check_out;
mod contents;
pub mod declared;
pub mod in_copy;
pub mod in_place;
pub mod installed;
pub mod kept_program;
pub mod list;
pub mod listing;
pub mod mismatch;
pub mod names;
pub mod project;
pub mod python_hook;
pub mod scanner;
pub mod snapshot;
pub mod snapshotter;
mod stand_ins;
pub mod store;
pub mod tracker;
pub mod working_copy;
