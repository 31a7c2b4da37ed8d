//! From what the user named to something that runs, in steps that each have a type of their own.
//!
//! | Step | Type | Where |
//! |---|---|---|
//! | What was written | `Entry` | `roster` |
//! | What was found | `Bot`, with its `Recipe` | `roster` |
//! | Its files | `FileList`, and for a copy a `Snapshot` | `files` |
//! | Its build | `Job` | `toolchain` |
//! | Its launch | `Entrant` | `launch`, `ready` |

pub mod alternative;
mod bot;
pub mod cache;
pub mod checkpoint;
mod conditions;
mod driver;
mod entrant;
pub mod files;
pub mod form;
pub mod function;
mod imports;
pub mod junk;
pub mod language;
mod launch;
mod protocol;
mod ready;
pub mod recipe;
pub mod revision;
pub mod roster;
mod seal;
mod stamp;
pub mod submission;
pub mod toolchain;
pub mod tree;
pub mod unfit;

pub use bot::Bot;
pub use conditions::Conditions;
pub use driver::Driver;
pub use entrant::Entrant;
pub use files::mismatch::OtherVersion;
pub use protocol::Protocol;
pub use ready::Workshop;
pub use recipe::{Layout, Program};
