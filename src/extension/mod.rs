//! Installs, pairs with and talks to `extension-lite`. Knows nothing of pages.

mod settings;

pub use settings::Settings;
