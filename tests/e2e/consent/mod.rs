//! Loans, help and shared control.
