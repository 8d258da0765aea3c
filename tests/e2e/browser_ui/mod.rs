//! What lies outside the page: viewers, printing, sign-in and permission prompts, other applications.

mod downloads;
mod files;
mod printing;
mod prompts;
mod sample_pdf;
mod sign_in;

use serde_json::Value;

use crate::support::{Desk, Page, Session};

/// Each notice of a reply, as `kind about`.
fn notices(reply: &Value) -> Vec<String> {
    let written = |notice: &Value| {
        format!("{} {}", notice["kind"].as_str().unwrap(), notice["about"].as_str().unwrap_or_default())
    };
    reply["notices"].as_array().into_iter().flatten().map(|notice| written(notice).trim().to_owned()).collect()
}

/// The tab takes input without being reloaded, and the person still has their keyboard.
#[track_caller]
fn assert_usable(desk: &Desk, session: &Session) {
    session.ok(&["click", "#alive"]);
    desk.server.await_report("alive");
    desk.assert_person_has_focus();
}

fn open(desk: &Desk, session: &Session, body: &str) {
    let page = Page::html(&format!("{body}<button id=alive onclick=\"report('alive')\">Alive</button>"));
    session.navigate(&desk.server.page(&format!("ui/{}", tabvalet::util::random_id(6)), page));
}
