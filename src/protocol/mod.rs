//! Defines the messages between the referee and a bot. A request and its reply are each one line of
//! JSON.
//!
//! ```
//! use referee::protocol::{Reply, Request};
//!
//! let line = r#"{"protocol":1,"game":7,"size":4,"player":1,
//!     "board":[[0,0,0,0],[0,2,1,0],[0,1,2,0],[0,0,0,0]],"legal_moves":["b1","a2","d3","c4"],
//!     "history":"","time_ms":1000,"clock":null,"seed":90210}"#;
//! let request: Request = serde_json::from_str(line)?;
//! let reply = Reply::new(request.legal_moves[0]);
//! assert_eq!(serde_json::to_string(&reply)?, r#"{"move":"b1"}"#);
//! # Ok::<(), serde_json::Error>(())
//! ```

#[cfg(feature = "cli")]
pub(crate) mod ggf;
mod messages;
#[cfg(feature = "cli")]
pub(crate) mod search_stats;
pub(crate) mod serve;
#[cfg(feature = "cli")]
pub(crate) mod wire;

pub use messages::{ClockReading, Reply, Request};
