//! Tests of: revisions.
