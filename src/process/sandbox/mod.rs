//! Runs a program in a sandbox, which cuts it off from the network, the user's files and other
//! programs.

mod bubblewrap;
mod confinement;
pub(super) mod limits;
mod other_user;
mod own_folder;
mod quota;

pub use bubblewrap::gaps;
pub use confinement::{Access, Bubblewrap, confine};
pub use other_user::OtherUser;

pub(super) use quota::Quota;
