//! Tests of: students.
