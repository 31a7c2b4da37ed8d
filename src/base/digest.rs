//! Names contents by their SHA-256.

use std::io::{self, Read};

use anyhow::Result;
use sha2::{Digest, Sha256};

pub fn sha256(mut input: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut chunk = vec![0; 1 << 16];
    loop {
        match input.read(&mut chunk)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&chunk[..length]),
        }
    }
}

/// JSON leaves no doubt where one part ends, and is the same from release to release.
pub fn digest_of(parts: &impl serde::Serialize) -> Result<String> {
    Ok(sha256(&serde_json::to_vec(parts)?[..])?)
}
