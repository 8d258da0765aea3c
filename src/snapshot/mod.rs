//! Collected nodes to text, budget and diff. No IO.
