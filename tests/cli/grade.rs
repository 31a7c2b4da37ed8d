//! Tests of: grade.
