//! Browsers, the daemon, sessions and tabs.

mod sessions;
