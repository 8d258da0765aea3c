//! Everything together. A shared desk spares a test the browser's start; a private one may be wrecked.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Browser, Cdp, ScratchHome, Screen, Server, Setup, eventually, signal, until, warm_firefox};

/// Derefs to its home, which runs the binary.
pub struct Desk {
    pub browser: Browser,
    pub server: Server,
    pub screen: Screen,
    /// The window in which the person signed in, on `fixtures/core/person.html`.
    pub person_window: String,
    pub setup: Setup,
    pub browser_pid: u32,
    home: Arc<ScratchHome>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Process {
    Renderer,
    Extension,
}

static IDLE_DESKS: Mutex<Vec<Desk>> = Mutex::new(Vec::new());

impl Desk {
    /// For a test that leaves the browser, its windows, the settings and the daemon as it found them.
    pub fn shared(browser: Browser) -> SharedDesk {
        let mut idle = IDLE_DESKS.lock().unwrap();
        let found = idle.iter().position(|desk| desk.browser == browser).map(|index| idle.remove(index));
        drop(idle);
        let desk = found.unwrap_or_else(|| Desk::private(browser));
        desk.screen.activate(&desk.person_window);
        desk.server.take_reports();
        desk.server.take_requests();
        for download in std::fs::read_dir(desk.path("Downloads")).unwrap() {
            std::fs::remove_file(download.unwrap().path()).unwrap();
        }
        SharedDesk { desk: Some(desk), stops_daemon: false }
    }

    /// A shared desk that has no daemon when the test begins, and none after it.
    pub fn disconnected(browser: Browser) -> SharedDesk {
        let mut desk = Desk::shared(browser);
        desk.run(&["daemon", "stop"]).ok();
        desk.stops_daemon = true;
        desk
    }

    pub fn private(browser: Browser) -> Desk {
        Desk::with(browser, Setup::default())
    }

    pub fn with(browser: Browser, setup: Setup) -> Desk {
        let mut desk = Desk::without_browser(browser, setup);
        if browser == Browser::Firefox {
            warm_firefox::give_script_cache(&desk.profile());
        }
        desk.start_browser();
        desk
    }

    pub(super) fn without_browser(browser: Browser, setup: Setup) -> Desk {
        let home = Arc::<ScratchHome>::default();
        let (server, screen) = (Server::default(), Screen::start(home.clone()));
        Desk { browser, server, screen, person_window: String::new(), setup, browser_pid: 0, home }
    }

    pub fn start_browser(&mut self) {
        let mut command = self.browser.command(&self.home, &self.setup);
        command.arg(self.server.url("sign-in")).args(self.setup.tabs.iter().map(|path| self.server.url(path)));
        command.args(self.setup.tabs_on_sites.iter().map(|(host, path)| self.server.url_on(host, path)));
        self.browser_pid = self.home.keep_running(&mut command).0;
        self.person_window = self.screen.window("The person's page");
        self.screen.activate(&self.person_window);
        let port_files: &[&str] = match (&self.setup.debugging_flags, self.browser) {
            (Some(_), _) => &[],
            (None, Browser::Chrome) => &["DevToolsActivePort"],
            (None, Browser::Firefox) => &["WebDriverBiDiServer.json", "MarionetteActivePort"],
        };
        until("the browser's port files", || port_files.iter().all(|name| self.profile().join(name).exists()));
    }

    /// Ends the browser with a signal: `TERM` lets it save its state, `KILL` does not.
    pub fn end_browser(&self, signal_name: &str) {
        let pid = self.browser_pid;
        signal(signal_name, if signal_name == "KILL" { format!("-{pid}") } else { pid.to_string() });
        until("the browser to end", || std::fs::read_link(format!("/proc/{pid}/exe")).is_err());
        self.screen.await_window_count(0);
    }

    /// Crashes the process that runs the page at this address; in Firefox, that of every web page.
    pub fn crash_page(&self, url: &str) {
        if self.browser == Browser::Chrome {
            let mut cdp = self.cdp();
            let page = cdp.pages().into_iter().find(|page| page["url"] == url).unwrap();
            let attached =
                cdp.call(None, "Target.attachToTarget", json!({"targetId": page["targetId"], "flatten": true}));
            cdp.call(attached["sessionId"].as_str(), "Page.navigate", json!({"url": "chrome://kill"}));
            return;
        }
        self.processes(Process::Renderer).into_iter().for_each(|pid| signal("KILL", pid));
    }

    /// The browser's processes of one kind, oldest first.
    pub fn processes(&self, kind: Process) -> Vec<u32> {
        let is_wanted = |pid: &u32| {
            let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
            let stat = read("stat");
            let group = stat.rsplit(") ").next().and_then(|rest| rest.split(' ').nth(2)?.parse().ok());
            group == Some(self.browser_pid) && {
                let described = stat + &read("cmdline");
                let has = |marks: [&str; 2]| marks.iter().any(|mark| described.contains(mark));
                let is_extension = has(["(WebExtensions)", "--extension-process"]);
                if kind == Process::Extension {
                    is_extension
                } else {
                    has(["(Isolated Web", "--type=renderer"]) && !is_extension
                }
            }
        };
        let pids = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        let started_at = |pid: &u32| -> Option<u64> {
            let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
            stat.rsplit(") ").next()?.split(' ').nth(19)?.parse().ok()
        };
        let mut wanted = Vec::from_iter(pids.filter(is_wanted));
        wanted.sort_by_cached_key(started_at);
        wanted
    }

    /// Ends the extension's background script without warning. In Firefox every extension's goes, and all start again.
    pub fn end_extension_script(&self) {
        if self.browser == Browser::Firefox {
            return self.processes(Process::Extension).into_iter().for_each(|pid| signal("KILL", pid));
        }
        let mut cdp = self.cdp();
        let targets = cdp.call(None, "Target.getTargets", json!({}))["targetInfos"].take();
        for worker in targets.as_array().unwrap().iter().filter(|it| it["url"].to_string().contains("background/main"))
        {
            cdp.call(None, "Target.closeTarget", json!({"targetId": worker["targetId"]}));
        }
    }

    pub fn restart_browser(&mut self) {
        self.end_browser("TERM");
        for name in ["DevToolsActivePort", "WebDriverBiDiServer.json", "MarionetteActivePort"] {
            let _ = std::fs::remove_file(self.profile().join(name));
        }
        self.start_browser();
    }

    pub fn profile(&self) -> std::path::PathBuf {
        self.browser.profile(&self.home)
    }

    /// Gives the daemon the settings that the person's extension would have left with it. Call it before the first start.
    pub fn keep_settings(&self, mut settings: Value) {
        settings.as_object_mut().unwrap().entry("version").or_insert(2.into());
        let id = tabvalet::browser::Profile::at(&self.profile()).unwrap().id();
        self.write(format!(".tabvalet/extension/{id}/settings.json"), settings.to_string());
    }

    /// The address at which another tool would open a session, once Firefox listens.
    pub fn bidi_endpoint(&self) -> String {
        let read =
            || serde_json::from_slice(&std::fs::read(self.profile().join("WebDriverBiDiServer.json")).ok()?).ok();
        let port_file: Value = eventually("Firefox's port file", read);
        format!("ws://127.0.0.1:{}/session", port_file["ws_port"])
    }

    pub fn cdp(&self) -> Cdp {
        Cdp::connect(&self.profile())
    }

    #[track_caller]
    pub fn assert_person_has_focus(&self) {
        assert_eq!(
            self.screen.active_window().as_ref(),
            Some(&self.person_window),
            "among {:?}",
            self.screen.windows()
        );
    }
}

impl Deref for Desk {
    type Target = ScratchHome;

    fn deref(&self) -> &ScratchHome {
        &self.home
    }
}

pub struct SharedDesk {
    desk: Option<Desk>,
    stops_daemon: bool,
}

impl Deref for SharedDesk {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        self.desk.as_ref().unwrap()
    }
}

impl Drop for SharedDesk {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            if self.stops_daemon {
                self.run(&["daemon", "stop"]).ok();
            }
            self.screen.await_window_count(1);
            IDLE_DESKS.lock().unwrap().extend(self.desk.take());
        }
    }
}
