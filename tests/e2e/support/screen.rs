//! An X server with a window manager, and the person's hands on it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;

use super::{ScratchHome, eventually, until};

pub struct Screen(Arc<ScratchHome>);

impl Screen {
    /// From here on, the home's programs use this screen.
    pub fn start(home: Arc<ScratchHome>) -> Screen {
        let mut xvfb = home.program("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]);
        let (_, announced) = home.keep_running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(announced.unwrap()).read_line(&mut number).unwrap();
        home.set_display(format!(":{}", number.trim()));
        home.keep_running(home.program("openbox").stdout(Stdio::null()).stderr(Stdio::null()));
        let screen = Screen(home);
        until("the window manager", || screen.try_xdotool(&["get_num_desktops"]).is_some());
        screen
    }

    pub fn try_xdotool(&self, words: &[&str]) -> Option<String> {
        let output = self.0.program("xdotool").args(words).output().expect("xdotool (scripts/test installs it)");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    #[track_caller]
    pub fn xdotool(&self, words: &[&str]) -> String {
        self.try_xdotool(words).unwrap_or_else(|| panic!("xdotool {words:?} failed"))
    }

    pub fn active_window(&self) -> Option<String> {
        self.try_xdotool(&["getactivewindow"])
    }

    /// The id and title of each window that the window manager has, minimised ones too.
    pub fn windows(&self) -> Vec<(String, String)> {
        let listed = self
            .0
            .program("xprop")
            .args(["-root", "_NET_CLIENT_LIST"])
            .output()
            .expect("xprop (scripts/test installs it)");
        let listed = String::from_utf8_lossy(&listed.stdout);
        let ids =
            listed.split([' ', ',', '\n']).filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        ids.filter_map(|id| Some((id.to_string(), self.try_xdotool(&["getwindowname", &id.to_string()])?))).collect()
    }

    /// Waits for a window whose title has this text, and returns its id.
    #[track_caller]
    pub fn window(&self, title: &str) -> String {
        let titled = || self.windows().into_iter().find(|(_, name)| name.contains(title));
        eventually(&format!("a window titled {title:?}"), titled).0
    }

    #[track_caller]
    pub fn await_window_count(&self, count: usize) {
        until(&format!("{count} windows"), || self.windows().len() == count);
    }

    pub fn activate(&self, window: &str) {
        until("the window to become active", || {
            self.try_xdotool(&["windowactivate", window]);
            self.active_window().as_deref() == Some(window)
        });
    }

    /// Every window on screen, also menus and popups, which the window manager does not list.
    pub fn surfaces(&self) -> Vec<String> {
        let found = self.try_xdotool(&["search", "--onlyvisible", "--maxdepth", "1", "--name", ""]).unwrap_or_default();
        found.lines().map(String::from).collect()
    }

    /// Width and height, unless the window has closed.
    pub fn size_of(&self, window: &str) -> Option<(i32, i32)> {
        let geometry = self.try_xdotool(&["getwindowgeometry", window])?;
        let (width, height) = geometry.rsplit(' ').next()?.split_once('x')?;
        Some((width.parse().ok()?, height.parse().ok()?))
    }

    /// Does nothing if the window has closed.
    pub fn click_at(&self, window: &str, x: i32, y: i32) {
        self.try_xdotool(&["mousemove", "--window", window, &x.to_string(), &y.to_string(), "click", "1"]);
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&["key", keys]);
    }
}
