//! Runs a program in a sandbox, which cuts it off from the network, the user's files and other
//! programs.

mod bubblewrap;
mod confinement;
mod folder_copy;
pub(super) mod limits;
mod other_user;
mod quota;

pub use bubblewrap::unenforced_limit_warnings;
pub use confinement::{Bubblewrap, SandboxFileAccess, wrap_in_sandbox};
pub use other_user::UnprivilegedUser;

pub(super) use quota::BuildDiskQuota;
