//! Browsers, the daemon, sessions and their policies.

mod audit;
mod bad_input;
mod confined;
mod connecting;
mod daemon;
mod firefox_start;
mod kills;
mod launching;
mod overwriting;
mod persons_browser;
mod policies;
mod profiles;
mod receipts;
mod recovery;
mod released;
mod sessions;
mod signed_out;
mod soak;
mod stopping;
mod tokens;
mod traces;

use std::sync::atomic::{AtomicU64, Ordering};

fn token_lasting(ms: u64) -> String {
    static MADE: AtomicU64 = AtomicU64::new(0);
    format!("{}:67e55044-10b1-426f-9247-{:012x}", tabvalet::util::unix_ms() + ms, MADE.fetch_add(1, Ordering::Relaxed))
}

pub fn number_from_env(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}
