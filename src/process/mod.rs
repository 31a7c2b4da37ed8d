//! Everything that touches the operating system's processes, and all unsafe code.
//!
//! A [`Link`] is the conversation with one bot, over the pipes of a `Child`. It belongs to the
//! thread that opened it, because Linux kills the child when that thread ends.
#![allow(unsafe_code)]

pub mod batch;
mod child;
mod launch;
mod link;
pub mod machine;
mod orphans;
mod pipes;
pub mod sandbox;
pub mod signals;
mod stopwatch;
mod tap;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod os;

pub use child::Exit;
pub use launch::Launch;
pub use link::{Link, MAX_LINE, Trouble, Wait};
pub use orphans::adopt_orphans;
pub use os::CAN_INSPECT;
pub use stopwatch::CpuTime;
pub use tap::{Tap, Traffic};
