//! Tests of: tune.
