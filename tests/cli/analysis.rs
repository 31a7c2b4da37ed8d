//! Tests of: analysis.
