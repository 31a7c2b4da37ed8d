//! Tests of: books.
