//! Tests of: rate.
