//! What a browser is sent. Rust words every figure, and the scripts lay them out.

pub mod bundle;
