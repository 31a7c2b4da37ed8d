//! Turns each bot that the user names into a program that can be started. Each step has its own
//! type.
//!
//! | Step | Type | Module |
//! |---|---|---|
//! | What the user wrote | `BotSpec` | `roster` |
//! | What was found on disk | `Bot`, with its `BotRecipe` | `roster` |
//! | The bot's files | `FileList`, and for a copy a `Snapshot` | `files` |
//! | The bot's build | `PreparedLaunch` | `toolchain` |
//! | What can be started | `Entrant` | `launch`, `builder` |
//! | What `run.json` keeps | `StoredBot` | `stored` |

mod bot;
mod builder;
pub mod cache;
pub mod candidate_program;
pub mod checkpoint;
mod conditions;
mod driver;
mod entrant;
pub mod file_kinds;
mod file_stamp;
pub mod files;
pub mod folder_files;
pub mod form;
pub mod function;
mod imports;
pub mod language;
mod launch;
mod protocol;
pub mod recipe;
pub mod revision;
pub mod roster;
mod seal;
pub mod setup_error;
mod stored;
pub mod submission;
pub mod toolchain;
pub mod training_steps;

pub use bot::{BatchRequestSupport, Bot};
pub use builder::BotBuilder;
pub use conditions::GameConditions;
pub use driver::Driver;
pub use entrant::Entrant;
pub use files::mismatch::BotChangedError;
pub use protocol::Protocol;
pub use recipe::{BotFileScope, BotProgram};
