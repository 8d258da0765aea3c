//! Everything together. A shared desk spares a test the browser's start; a private one may be wrecked.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::{Browser, Cdp, ScratchHome, Screen, Server, Setup, signal, until};

/// Derefs to its home, which runs the binary.
pub struct Desk {
    pub browser: Browser,
    pub server: Server,
    pub screen: Screen,
    /// The window in which the person signed in, on `fixtures/core/person.html`.
    pub person_window: String,
    setup: Setup,
    browser_pid: u32,
    home: Arc<ScratchHome>,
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
        SharedDesk(Some(desk))
    }

    pub fn private(browser: Browser) -> Desk {
        Desk::with(browser, Setup::default())
    }

    pub fn with(browser: Browser, setup: Setup) -> Desk {
        let home = Arc::<ScratchHome>::default();
        let (server, screen) = (Server::default(), Screen::start(home.clone()));
        let mut desk = Desk { browser, server, screen, person_window: String::new(), setup, browser_pid: 0, home };
        desk.start_browser();
        desk
    }

    pub fn start_browser(&mut self) {
        let mut command = self.browser.command(&self.home, &self.setup);
        command.arg(self.server.url("sign-in")).args(self.setup.tabs.iter().map(|path| self.server.url(path)));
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

    /// Kills the processes of this desk's browser that run web pages, as a crash would end them.
    pub fn kill_renderers(&self) {
        for process in std::fs::read_dir("/proc").unwrap().flatten() {
            let read = |name| {
                String::from_utf8_lossy(&std::fs::read(process.path().join(name)).unwrap_or_default()).into_owned()
            };
            let group = read("stat").rsplit(") ").next().and_then(|rest| rest.split(' ').nth(2)?.parse().ok());
            let is_renderer = match self.browser {
                Browser::Chrome => {
                    read("cmdline").contains("--type=renderer") && !read("cmdline").contains("--extension-process")
                }
                Browser::Firefox => read("comm").starts_with("Isolated Web"),
            };
            if group == Some(self.browser_pid) && is_renderer {
                signal("KILL", process.file_name().display());
            }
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

pub struct SharedDesk(Option<Desk>);

impl Deref for SharedDesk {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        self.0.as_ref().unwrap()
    }
}

impl Drop for SharedDesk {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.screen.await_window_count(1);
            IDLE_DESKS.lock().unwrap().extend(self.0.take());
        }
    }
}
