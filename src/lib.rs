//! Lets a shell agent work in the browser that a person already has open, without taking it from them.
//!
//! The interface is the `tabvalet` command; this library is its inside and promises nothing.
//! Each module imports only from those above it. docs/architecture.md follows one command through them.
#![doc(hidden)]

pub mod util;

pub mod error;

pub mod secrets;

pub mod home;

pub mod net;

pub mod caller;

pub mod bidi;

pub mod snapshot;

pub mod browser;

pub mod extension;

pub mod session;

pub mod page;

pub mod verbs;

pub mod ipc;

pub mod remote;

pub mod daemon;

pub mod flow;

pub mod skill;

pub mod mcp;

pub mod cli;
