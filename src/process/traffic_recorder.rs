//! Lets logs and displays see what passes between the referee and a bot.

/// The kind of data that passed between the referee and a bot: a request, an answer, or other
/// output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrafficKind {
    /// A request that the referee wrote to the bot's stdin.
    Sent,
    /// A line that the referee read from the bot's stdout.
    Received,
    /// Anything that the bot writes besides its answers, such as its stderr.
    OtherOutput,
}

/// A log or display that is given a copy of the data that passes between the referee and a bot.
pub trait TrafficRecorder: Send + Sync {
    /// Records `bytes` that were sent to or written by the bot during game number `game`.
    fn record(&self, game: u64, traffic: TrafficKind, bytes: &[u8]) -> anyhow::Result<()>;

    /// Returns whether the recorder wants requests and answers as well as stderr. If so, stderr is
    /// read after every answer to keep the order right, which costs a system call each time.
    fn wants_requests_and_replies(&self) -> bool {
        false
    }
}
