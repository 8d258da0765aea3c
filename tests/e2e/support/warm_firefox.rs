//! On a fresh profile Firefox compiles its own scripts anew, for each window and process. A person's has them cached.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Browser, Desk, Setup};

/// Firefox drops the cache if `compatibility.ini` names another version.
const CACHE_FILES: [&str; 5] = [
    "compatibility.ini",
    "startupCache/scriptCache.bin",
    "startupCache/scriptCache-child.bin",
    "startupCache/startupCache.8.little",
    "startupCache/urlCache.bin",
];

static CACHE: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let mut desk = Desk::without_browser(Browser::Firefox, Setup::default());
    desk.start_browser();
    desk.session().navigate(&desk.server.url("core/form.html"));
    desk.end_browser("TERM");
    // Whichever it has not written costs only time.
    let read = |name: &str| Some((name.into(), fs::read(desk.profile().join(name)).ok()?));
    CACHE_FILES.into_iter().filter_map(read).collect()
});

pub fn give_script_cache(profile: &Path) {
    fs::create_dir_all(profile.join("startupCache")).unwrap();
    CACHE.iter().for_each(|(name, contents)| fs::write(profile.join(name), contents).unwrap());
}
