//! The pages of `fixtures/widgets/pages`, bundled with their libraries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use crate::support::{Desk, Page, Session};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BUNDLES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/widgets");

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

/// Runs esbuild once for all pages, unless no input has changed since it last did.
fn bundle() {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let (pages, stamp) = (files_in("fixtures/widgets/pages"), Path::new(BUNDLES).join("bundled"));
    let others = ["package-lock.json", file!()].map(|name| Path::new(ROOT).join(name));
    if pages.iter().chain(&files_in("fixtures/widgets")).chain(&others).all(|input| modified(input) < modified(&stamp))
    {
        return;
    }
    let mut esbuild = Command::new(format!("{ROOT}/node_modules/.bin/esbuild"));
    // Minified, the libraries are in their production mode and load sooner.
    esbuild.args(pages).args(["--bundle", "--minify", "--loader:.ttf=dataurl", &format!("--outdir={BUNDLES}")]);
    let bundled = esbuild.output().expect("esbuild is missing: run `npm ci`");
    assert!(bundled.status.success(), "{}", String::from_utf8_lossy(&bundled.stderr));
    std::fs::write(stamp, "").unwrap();
}

/// `page` is the name of a script in that folder, without `.js`. It may have a query.
pub fn open(desk: &Desk, session: &Session, page: &str) {
    static BUNDLED: Once = Once::new();
    BUNDLED.call_once(bundle);
    let name = page.split('?').next().unwrap();
    assert!(Path::new(&format!("{ROOT}/fixtures/widgets/pages/{name}.js")).exists(), "there is no page {name:?}");
    for (suffix, content_type) in [(".js", "text/javascript"), ("-worker.js", "text/javascript"), (".css", "text/css")]
    {
        let path = format!("{BUNDLES}/{name}{suffix}");
        let serve = move |_: &_| Page::new(content_type, std::fs::read(&path).unwrap_or_default());
        desk.server.route(&format!("widgets/{name}{suffix}"), serve);
    }
    let html =
        format!(r#"<link rel="stylesheet" href="{name}.css"><div id="app"></div><script src="{name}.js"></script>"#);
    desk.server.page(&format!("widgets/{name}"), Page::html(&html));
    session.navigate(&desk.server.url(&format!("widgets/{page}")));
}
