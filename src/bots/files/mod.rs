//! Works out which files a bot consists of, copies them, and detects when they change.
//!
//! In an ordinary tournament, a bot usually runs from its original folder, and its files are
//! checked for changes. In other kinds of run, such as a league, it runs from a snapshot, which is
//! a saved copy of its project. The referee watches which files a bot opens to learn which files
//! belong to the bot, and not to restrict what it may open.
//!
//! | Step | Type |
//! |---|---|
//! | Find the files of a project | `ProjectScanner`, which makes a `SnapshotListing` |
//! | Decide what a bot's copy holds | `Snapshotter`, which makes a `Snapshot` |
//! | Store each file once | `SnapshotStore` |
//! | Make the folder that the bot runs in | `WorkingCopy` |
//! | List the files that the bot uses | `FileTracker`, which fills a `FileList` |

pub mod declared;
pub mod file_list;
pub mod installed;
pub mod listing;
pub mod mismatch;
pub mod names;
pub mod original_files_watcher;
mod package_links;
pub mod program_copy;
pub mod project;
pub mod python_hook;
pub mod scanner;
pub mod snapshot;
mod snapshot_storage;
pub mod snapshotter;
pub mod store;
pub mod tracker;
pub mod working_copy;
pub mod working_copy_factory;
pub mod working_copy_watcher;
