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

    /// Whether it is given requests and answers too, with stderr in step, at the cost of a system call for each.
    fn follows_exchanges(&self) -> bool {
        false
    }
}
