//! End-to-end tests: the real binary, real headful browsers, and assertions on what the page or the window manager saw.
#![cfg(target_os = "linux")]

#[macro_use]
pub mod support;

mod acting;
mod browser_ui;
mod consent;
mod core;
mod faults;
mod flows;
mod front;
mod remote;
mod seeing;
mod watching;
mod widgets;
