//! Tests of: downloads.
