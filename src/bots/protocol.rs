//! The protocols that a bot may speak.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Json,
    Gtp,
    Codingame,
}

impl Protocol {
    pub const PREFIXED: [Protocol; 2] = [Protocol::Gtp, Protocol::Codingame];

    /// What is written before a bot that speaks it.
    pub fn prefix(self) -> &'static str {
        match self {
            Protocol::Json => "",
            Protocol::Gtp => "gtp:",
            Protocol::Codingame => "codingame:",
        }
    }

    /// The protocol's name, if its engines play only on 8x8. Some accept another size and stay there.
    pub fn limited_to_8x8(self) -> Option<&'static str> {
        (self == Protocol::Gtp).then_some("GTP")
    }
}
