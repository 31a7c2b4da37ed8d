//! Tries bots before they play: which program is the bot, how its function is called, and which version it is.

pub mod form;
pub mod programs;
pub mod trial;
