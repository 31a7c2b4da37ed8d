//! Tests of: windows.
