//! Tests of: league.
