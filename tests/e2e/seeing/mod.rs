//! Snapshots, content, pictures, logs and emulation.

mod accessibility_tree;
mod affordances;
mod content;
mod emulation;
mod logs;
mod pictures;
mod secrets;
mod snapshots;
mod targets;
mod virtual_lists;

use serde_json::Value;

use crate::support::{Desk, Session};

/// What a command shows of the page, without the fence, the line that names the page, and the server's port.
#[track_caller]
fn seen(session: &Session, words: &[&str]) -> String {
    let text = unfenced(&session.text(words));
    let body = if text.starts_with("page \"") { text.split_once('\n').map_or("", |(_, body)| body) } else { &text };
    let mut pieces = body.split("127.0.0.1:");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + "server" + piece.trim_start_matches(|c: char| c.is_ascii_digit()))
}

#[track_caller]
fn unfenced(output: &str) -> String {
    let (opening, rest) = output.split_once('\n').unwrap();
    assert!(opening.starts_with("<untrusted-page-"), "{output}");
    rest.split_once(&format!("\n</{}", &opening[1..])).unwrap().0.to_owned()
}

/// The ref on the first line that has this text.
#[track_caller]
fn ref_of(snapshot: &str, text: &str) -> String {
    let line = snapshot.lines().find(|line| line.contains(text) && line.contains("@e"));
    let line = line.unwrap_or_else(|| panic!("no control {text:?} in\n{snapshot}"));
    line.split_whitespace().find(|word| word.starts_with("@e")).unwrap().to_owned()
}

#[track_caller]
fn evaluate(session: &Session, script: &str) -> Value {
    session.ok(&["evaluate", script])["value"].take()
}

/// A new session at a fixture of this area, so that its refs start at 1.
#[track_caller]
fn session_at<'a>(desk: &'a Desk, fixture: &str) -> Session<'a> {
    let session = desk.session();
    visit(desk, &session, fixture);
    session
}

#[track_caller]
fn visit(desk: &Desk, session: &Session, fixture: &str) {
    session.navigate(&desk.server.url(&format!("seeing/{fixture}")));
}
