//! Defines the error for a bot that cannot be built or started.

use anyhow::Result;

/// The error for a bot that cannot be built or started through its own fault, not the referee's.
/// The first line of the message is a summary.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct BotSetupError(pub String);

/// Creates an `anyhow::Error` that holds a `BotSetupError`, from `format!` arguments.
macro_rules! bot_setup_error {
    ($($message:tt)*) => { anyhow::Error::new($crate::bots::setup_error::BotSetupError(format!($($message)*))) };
}
pub(crate) use bot_setup_error;

/// Moves a [`BotSetupError`] into the inner `Result`, so that the outer `Err` holds only failures
/// of the referee or the machine.
pub fn catch_setup_error<T>(outcome: Result<T>) -> Result<Result<T, BotSetupError>> {
    outcome.map(Ok).or_else(|error| error.downcast().map(Err))
}

/// Puts `step`, the name of the step that failed, before the message of a [`BotSetupError`]. Any
/// other error is returned unchanged.
pub fn prefix_error_with_setup_step(error: anyhow::Error, step: &str) -> anyhow::Error {
    error.downcast().map_or_else(
        |other| other,
        |BotSetupError(failure_text)| bot_setup_error!("{step} {failure_text}"),
    )
}
