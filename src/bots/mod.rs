//! From what the user named to something that runs: find, unpack, build and snapshot.

mod conditions;
mod protocol;
pub mod roster;
pub mod toolchain;

pub use conditions::Conditions;
