//! Turns each bot that the user names into a program that can be started. Each step has its own
//! type.
//!
//! | Step | Type | Module |
//! |---|---|---|
//! | What the user wrote | `BotEntry` | `roster` |
//! | What was found on disk | `Bot`, with its `BotRecipe` | `roster` |
//! | The bot's files | `FileList`, and for a copy a `Snapshot` | `files` |
//! | The bot's build | `PendingCommand` | `toolchain` |
//! | What can be started | `Entrant` | `launch`, `ready` |
//! | What `run.json` keeps | `StoredBot` | `stored` |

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
pub mod steps;
mod stored;
pub mod submission;
pub mod toolchain;
pub mod tree;
pub mod unfit;

pub use bot::{Batching, Bot};
pub use conditions::Conditions;
pub use driver::Driver;
pub use entrant::Entrant;
pub use files::mismatch::BotChangedError;
pub use protocol::Protocol;
pub use ready::Workshop;
pub use recipe::{Layout, Program};
