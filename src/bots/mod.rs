//! From what the user named to something that runs: find, unpack, build and snapshot.

mod conditions;
pub mod downloads;
mod driver;
mod protocol;
mod revision;
pub mod roster;
pub mod toolchain;

pub use conditions::Conditions;
pub use driver::Driver;
pub use revision::Revision;
