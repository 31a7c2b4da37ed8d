//! Lets logs and displays see what passes between the referee and a bot.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    Sent,
    Received,
    /// Whatever the bot writes besides its answers.
    Aside,
}

pub trait Tap: Send + Sync {
    fn record(&self, game: u64, traffic: Traffic, bytes: &[u8]) -> anyhow::Result<()>;

    /// Whether stderr must be seen in step with the answers, at the cost of a system call for each.
    fn wants_stderr_promptly(&self) -> bool {
        false
    }
}
