//! Our roles and names against Chrome's own, on the documentation that comes with Rust.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use similar::{Algorithm, DiffOp};

use super::seen;
use crate::support::{Browser, Desk, Page};

const PAGES: &[&str] = &[
    "index.html",
    "std/index.html",
    "std/option/enum.Option.html",
    "std/keyword.match.html",
    "book/ch03-02-data-types.html",
    "reference/items/functions.html",
    "cargo/reference/manifest.html",
    "rust-by-example/hello.html",
    "nomicon/vec/vec.html",
];

const CONTROL_ROLES: &str = "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio radio \
                             searchbox slider spinbutton switch tab textbox treeitem";

#[test]
fn controls_agree_with_chrome() {
    let desk = Desk::shared(Browser::Chrome);
    serve_rust_docs(&desk);
    let (session, mut cdp) = (desk.session(), desk.cdp());
    let (mut agreed, mut total) = (0, 0);
    for page in PAGES {
        let url = desk.server.url(&format!("rust/{page}"));
        session.navigate(&url);
        let ours: Vec<_> = seen(&session, &["snapshot", "--max-tokens", "0"]).lines().filter_map(our_control).collect();

        let target = cdp.pages().into_iter().find(|target| target["url"] == url).unwrap();
        let attached =
            cdp.call(None, "Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        let tree = cdp.call(attached["sessionId"].as_str(), "Accessibility.getFullAXTree", json!({}));
        cdp.call(None, "Target.detachFromTarget", attached);
        let chromes = chromes_controls(tree["nodes"].as_array().unwrap());

        // In reading order, so that a name counts only where it stands. A control that either lacks counts against us.
        for step in similar::capture_diff_slices(Algorithm::Myers, &chromes, &ours) {
            total += step.old_range().len().max(step.new_range().len());
            match step {
                DiffOp::Equal { len, .. } => agreed += len,
                _ => println!(
                    "{page}: Chrome has {:?}, we have {:?}",
                    &chromes[step.old_range()],
                    &ours[step.new_range()]
                ),
            }
        }
    }
    println!("{agreed} of {total} controls agree");
    assert!(total > 1500 && agreed * 100 >= total * 98, "{agreed} of {total}");
}

fn serve_rust_docs(desk: &Desk) {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let root = PathBuf::from(String::from_utf8(sysroot).unwrap().trim()).join("share/doc/rust/html");
    assert!(root.is_dir(), "Rust's docs are missing: run `rustup component add rust-docs`");
    let mut paths = vec![root.clone()];
    while let Some(path) = paths.pop() {
        let content_type = match path.extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html",
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            _ => "",
        };
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        if path.is_dir() && !matches!(name.as_str(), "core" | "src") {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if !content_type.is_empty() {
            desk.server.route(&format!("rust/{name}"), move |_| Page::new(content_type, std::fs::read(&path).unwrap()));
        }
    }
}

/// White space is left out of names: Chrome puts a space for `<wbr>`, where the page shows none.
fn control(role: &str, name: &str) -> Option<(String, String)> {
    CONTROL_ROLES
        .split_whitespace()
        .any(|known| known == role)
        .then(|| (role.to_owned(), name.split_whitespace().collect()))
}

fn our_control(line: &str) -> Option<(String, String)> {
    let mut words = line.trim_start().strip_prefix("@e")?.splitn(3, ' ').skip(1);
    let (role, rest) = (words.next()?, words.next().unwrap_or_default());
    let name = serde_json::Deserializer::from_str(rest).into_iter::<String>().next().and_then(Result::ok);
    // Chrome leaves out what shows only under the pointer.
    control(role, &name.unwrap_or_default()).filter(|_| !rest.contains(" on-hover"))
}

fn chromes_controls(nodes: &[Value]) -> Vec<(String, String)> {
    let by_id: HashMap<_, _> = nodes.iter().map(|node| (&node["nodeId"], node)).collect();
    let (mut controls, mut pending) = (Vec::new(), vec![&nodes[0]]);
    while let Some(node) = pending.pop() {
        pending.extend(node["childIds"].as_array().into_iter().flatten().rev().filter_map(|id| by_id.get(id)));
        // A summary has no ARIA role. Chrome gives it one of its own, and we call it a button.
        let role = node["role"]["value"].as_str().unwrap_or_default().replace("DisclosureTriangle", "button");
        controls.extend(
            control(&role, node["name"]["value"].as_str().unwrap_or_default()).filter(|_| node["ignored"] == false),
        );
    }
    controls
}
