//! Works out which files a bot consists of, copies them, and detects when they change.
//!
//! In a plain run, a bot runs from its original folder and its files are checked for changes. In
//! every other kind of run it runs from a snapshot, which is a real copy of its project. The
//! referee watches which files a bot opens only in order to list them.
//!
//! | Step | Type |
//! |---|---|
//! | Find the files of a project | `ProjectScanner`, which makes a `SnapshotListing` |
//! | Decide what a bot's copy holds | `Snapshotter`, which makes a `Snapshot` |
//! | Store each file once | `SnapshotStore` |
//! | Make the folder that the bot runs in | `WorkingCopy` |
//! | List the files that the bot uses | `FileTracker`, which fills a `FileList` |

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
