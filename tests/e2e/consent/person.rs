//! The person at the desk: their tabs, and what they do in the extension's windows.

use std::ops::Deref;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::hands::Hands;
pub use super::toolbar::*;
use crate::support::{Browser, Desk, Running, Session, Setup, eventually, until};

/// Longer than the consent window waits after stray input before its buttons work.
const A_MOMENT: Duration = Duration::from_millis(1100);

pub const LOAN: &str = "Lend this tab";
pub const HELP: &str = "needs your help";

/// A control of the consent window, by its distance from the window's right and bottom edges.
#[derive(Clone, Copy)]
pub struct Control(i32, i32);
pub const YES: Control = Control(70, 38);
pub const NO: Control = Control(180, 38);
pub const NOTE: Control = Control(240, 100);
pub const IN_PLACE: Control = Control(400, 84);
pub const READ_ONLY: Control = Control(400, 112);
pub const ALWAYS: Control = Control(90, 85);
pub const LOOK_ONLY: Control = Control(390, 85);
pub const NEVER: Control = Control(240, 85);
pub const ASK_EACH_TIME: Control = Control(130, 123);
pub const WITHOUT_SIGN_IN: Control = Control(350, 123);

/// Derefs to their desk.
pub struct Person {
    pub desk: Desk,
    pub hands: Hands,
    /// The extension's id of the window in which they signed in.
    pub window: Value,
}

impl Deref for Person {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

static IDLE_PEOPLE: Mutex<Vec<Person>> = Mutex::new(Vec::new());

/// Spares the next test the browser's start.
pub struct SharedPerson(Option<Person>);

impl Deref for SharedPerson {
    type Target = Person;

    fn deref(&self) -> &Person {
        self.0.as_ref().unwrap()
    }
}

impl Drop for SharedPerson {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let first = self.tab_titled("The person's page")["id"].take();
        until("their other tabs to close", || {
            let tabs = self.hands.call("tabs.query", json!([{}]));
            let others: Vec<_> =
                tabs.as_array().unwrap().iter().map(|tab| &tab["id"]).filter(|id| **id != first).collect();
            self.hands.try_call("tabs.remove", json!([others])).is_ok() && others.is_empty()
        });
        self.screen.await_window_count(1);
        self.screen.activate(&self.person_window);
        self.server.take_reports();
        self.server.take_requests();
        IDLE_PEOPLE.lock().unwrap().extend(self.0.take());
    }
}

impl Person {
    /// For a test that leaves the settings as it found them. Their other tabs and windows are closed after it.
    pub fn shared(browser: Browser) -> SharedPerson {
        let mut idle = IDLE_PEOPLE.lock().unwrap();
        let found = idle.iter().position(|person| person.browser == browser).map(|index| idle.remove(index));
        drop(idle);
        SharedPerson(Some(found.unwrap_or_else(|| Person::at(browser))))
    }

    /// They show agents their tabs' titles, by which tests tell the tabs apart.
    pub fn at(browser: Browser) -> Person {
        let person = Person::with(browser, Setup::default());
        person.keep_settings(json!({"show_titles": true}));
        person
    }

    /// They are not asked about sign-ins, which an agent on a server needs even for loopback hosts.
    pub fn trusting(browser: Browser) -> Person {
        let person = Person::with(browser, Setup::default());
        person.keep_settings(json!({"ask_before_sign_in": false}));
        person
    }

    /// With the default settings.
    pub fn with(browser: Browser, setup: Setup) -> Person {
        let desk = Desk::with(browser, setup);
        let hands = Hands::install(&desk);
        let window = hands.call("windows.getAll", json!([]))[0]["id"].take();
        Person { desk, hands, window }
    }

    /// After a restart of the browser, while no daemon is connected.
    pub fn reinstall_hands(&mut self) {
        self.hands = Hands::install(&self.desk);
    }

    pub fn kill_extension(&self) {
        self.end_extension_script();
        if self.browser == Browser::Firefox {
            self.hands.reconnect();
        }
    }

    pub fn page(&self, name: &str) -> String {
        self.server.url(&format!("consent/page.html?name={name}"))
    }

    /// Opens a tab at the end of their window, and returns the extension's id of it.
    pub fn open(&self, name: &str) -> Value {
        self.open_in(&self.window, name)
    }

    pub fn open_in(&self, window: &Value, name: &str) -> Value {
        let tab = self
            .hands
            .call("tabs.create", json!([{"windowId": window, "url": self.page(name), "active": false}]))["id"]
            .take();
        until("the tab to load", || self.title(&tab).starts_with(name) && self.tab(&tab)["status"] == "complete");
        tab
    }

    pub fn tab(&self, tab: &Value) -> Value {
        self.hands.call("tabs.get", json!([tab]))
    }

    pub fn title(&self, tab: &Value) -> String {
        self.tab(tab)["title"].as_str().unwrap_or_default().to_owned()
    }

    /// Any tab, in any window, whose title starts with this.
    pub fn tab_titled(&self, start: &str) -> Value {
        let query = || self.hands.call("tabs.query", json!([{"title": format!("{start}*")}])).get(0).cloned();
        eventually(&format!("a tab titled {start}"), query)
    }

    /// Their window from left to right: each tab's id, whether it is pinned, and its group's title.
    pub fn strip(&self) -> Vec<Value> {
        let tabs = self.hands.call("tabs.query", json!([{"windowId": self.window}]));
        let groups = self.hands.call("tabGroups.query", json!([{}]));
        let group_of = |tab: &Value| groups.as_array().unwrap().iter().find(|group| group["id"] == tab["groupId"]);
        let seat = |tab: &Value| json!([tab["id"], tab["pinned"], group_of(tab).map(|group| &group["title"])]);
        tabs.as_array().unwrap().iter().map(seat).collect()
    }

    #[track_caller]
    pub fn await_strip(&self, strip: &[Value]) {
        until(&format!("the tabs to sit as {strip:?}"), || self.strip() == strip);
    }

    /// The id by which the session knows a tab of theirs.
    #[track_caller]
    pub fn id_of(&self, session: &Session, tab: &Value) -> String {
        let (title, tabs) = (self.title(tab), session.ok(&["tab", "list", "--scope", "user"])["tabs"].take());
        let listed = tabs.as_array().unwrap().iter().find(|tab| tab["title"] == title.as_str());
        listed.unwrap_or_else(|| panic!("{title} is not among {tabs}"))["tab_id"].to_string()
    }

    /// Has the session ask for the tab, allows it, and returns the session's id of it.
    #[track_caller]
    pub fn lend(&self, session: &Session, tab: &Value, flags: &[&str]) -> String {
        let id = self.id_of(session, tab);
        let asking = ask_for(session, &id, flags);
        self.answer(LOAN, YES);
        asking.finish().ok();
        id
    }

    pub fn click(&self, window: &str, Control(from_right, from_bottom): Control) {
        if let Some((width, height)) = self.screen.size_of(window) {
            self.screen.click_at(window, width - from_right, height - from_bottom);
        }
    }

    /// Presses a button of the question with this title until its window has gone.
    #[track_caller]
    pub fn answer(&self, title: &str, button: Control) {
        let window = self.screen.window(title);
        let is_gone = || !self.screen.windows().iter().any(|(id, _)| *id == window);
        until("the question to take an answer", || {
            sleep(A_MOMENT);
            is_gone() || {
                self.click(&window, button);
                (0..20).any(|_| {
                    sleep(Duration::from_millis(50));
                    is_gone()
                })
            }
        });
    }

    /// Waits until a question's buttons light up. Firefox drops keys and clicks until it has painted a new window.
    #[track_caller]
    pub fn await_buttons(&self, question: &str) {
        self.screen.activate(question);
        // Not one exact colour, since the pointer darkens a button.
        let is_deep_blue = |pixel: &u32| matches!(pixel.to_be_bytes(), [_, ..0x50, _, 0xc0..=0xff]);
        until("the buttons to work", || {
            let rows = self.screen.pixels(question);
            let row_of_buttons = rows.iter().nth_back(YES.1 as usize);
            row_of_buttons.is_some_and(|row| row.iter().any(is_deep_blue))
        });
    }

    pub fn has_question(&self) -> bool {
        self.screen.windows().iter().any(|(_, title)| title.contains("– tabvalet"))
    }

    /// Clicks into the big field of `page.html`, in the window that shows the page with this name.
    pub fn click_into_field(&self, name: &str) {
        let window = self.screen.window(name);
        self.screen.activate(&window);
        let (width, height) = self.screen.size_of(&window).unwrap();
        self.screen.click_at(&window, width / 4, height * 3 / 5);
    }
}

pub fn ask_for(session: &Session, id: &str, flags: &[&str]) -> Running {
    session.spawn(&[&["tab", "borrow", id, "--reason", "To check a figure"], flags].concat())
}

/// Waits until the daemon's copy of the settings has this value.
#[track_caller]
pub fn await_setting(desk: &Desk, name: &str, value: Value) {
    let read =
        || serde_json::from_slice::<Value>(&std::fs::read(extension_folder(desk).join("settings.json")).ok()?).ok();
    until(&format!("{name} to be {value}"), || read().is_some_and(|settings| settings[name] == value));
}

/// What the daemon keeps for the desk's browser, once it has connected to it.
pub fn extension_folder(desk: &Desk) -> std::path::PathBuf {
    std::fs::read_dir(desk.path(".tabvalet/extension")).unwrap().next().unwrap().unwrap().path()
}

/// The title that the session reads in a tab that it holds.
#[track_caller]
pub fn title_read_by(session: &Session, id: &str) -> String {
    session.ok(&["cooperate", "sync", "--tab-id", id])["title"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn await_refusal(session: &Session, words: &[&str], code: &str) -> Value {
    eventually(&format!("{words:?} to be refused with {code}"), || {
        Some(session.run(words).json).filter(|reply| reply["code"] == code)
    })
}
