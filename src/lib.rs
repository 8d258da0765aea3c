//! Lets a shell agent work in the browser that a person already has open.

pub mod extension;
