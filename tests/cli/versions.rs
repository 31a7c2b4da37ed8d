//! Tests of: versions.
