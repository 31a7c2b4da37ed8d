//! Computes SHA-256 hashes of files and values.

use std::io::{self, Read};

use anyhow::Result;
use sha2::{Digest, Sha256};

/// Returns the SHA-256 hash of everything in `input`, in hexadecimal.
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

/// Returns the SHA-256 hash of `parts` written as JSON. JSON is used because it marks where each
/// part ends, and is the same in every release.
pub fn sha256_of_json(parts: &impl serde::Serialize) -> Result<String> {
    Ok(sha256(&serde_json::to_vec(parts)?[..])?)
}
