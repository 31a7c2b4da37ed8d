//! The error for a bot that cannot be run.

use anyhow::Result;

/// Why a bot cannot be run. It is the bot's failure, not the referee's; the first line sums it up.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub String);

macro_rules! unfit {
    ($($message:tt)*) => { anyhow::Error::new($crate::bots::unfit::Unfit(format!($($message)*))) };
}
pub(crate) use unfit;

/// Parts the bot's own failure, with its reason, from the referee's or the machine's.
pub fn or_reason<T>(outcome: Result<T>) -> Result<Result<T, Unfit>> {
    outcome.map(Ok).or_else(|error| error.downcast().map(Err))
}

/// Says which step an [`Unfit`] account is about.
pub fn explain(error: anyhow::Error, step: &str) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, |Unfit(account)| unfit!("{step} {account}"))
}
