//! An X server with a window manager, and the person's hands on it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, GetPropertyReply, ImageFormat, Window, WindowClass};
use x11rb::rust_connection::RustConnection;

use super::{ScratchHome, eventually, until};

pub struct Screen {
    /// For what is polled: a process for each question would take the cores from the browsers.
    server: RustConnection,
    home: Arc<ScratchHome>,
}

impl Screen {
    /// From here on, the home's programs use this screen.
    pub fn start(home: Arc<ScratchHome>) -> Screen {
        let mut xvfb = home.program("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]);
        let (_, announced) = home.keep_running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(announced.unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let server = RustConnection::connect(Some(&display)).unwrap().0;
        home.set_display(display);
        home.keep_running(home.program("openbox").stdout(Stdio::null()).stderr(Stdio::null()));
        let screen = Screen { server, home };
        until("the window manager", || !screen.desktop_property("_NET_NUMBER_OF_DESKTOPS").is_empty());
        screen
    }

    /// None if the window has closed.
    fn property(&self, window: Window, name: &str) -> Option<GetPropertyReply> {
        let name = self.server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        self.server.get_property(false, window, name, AtomEnum::ANY, 0, u32::MAX).unwrap().reply().ok()
    }

    fn desktop_property(&self, name: &str) -> Vec<u32> {
        let property = self.property(self.server.setup().roots[0].root, name).unwrap();
        property.value32().into_iter().flatten().collect()
    }

    pub fn try_xdotool(&self, words: &[&str]) -> Option<String> {
        let output = self.home.program("xdotool").args(words).output().expect("xdotool (scripts/test installs it)");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    #[track_caller]
    pub fn xdotool(&self, words: &[&str]) -> String {
        self.try_xdotool(words).unwrap_or_else(|| panic!("xdotool {words:?} failed"))
    }

    pub fn active_window(&self) -> Option<String> {
        self.desktop_property("_NET_ACTIVE_WINDOW").into_iter().find(|&id| id != x11rb::NONE).map(|id| id.to_string())
    }

    /// The id and title of each window that the window manager has, minimised ones too.
    pub fn windows(&self) -> Vec<(String, String)> {
        let title = |id| Some(String::from_utf8_lossy(&self.property(id, "_NET_WM_NAME")?.value).into_owned());
        self.desktop_property("_NET_CLIENT_LIST")
            .into_iter()
            .filter_map(|id| Some((id.to_string(), title(id)?)))
            .collect()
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

    /// Runs `during` while a window that is no browser's has the focus, and gives it that window.
    pub fn in_other_application(&self, during: impl FnOnce(&str)) {
        let (server, root) = (&self.server, self.server.setup().roots[0].root);
        let window = server.generate_id().unwrap();
        server
            .create_window(0, window, root, 0, 0, 200, 100, 0, WindowClass::INPUT_OUTPUT, 0, &Default::default())
            .unwrap();
        server.map_window(window).unwrap().check().unwrap();
        until("the other window", || self.desktop_property("_NET_CLIENT_LIST").contains(&window));
        self.activate(&window.to_string());
        during(&window.to_string());
        server.destroy_window(window).unwrap().check().unwrap();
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

    /// What a window shows, as rows of `0xRRGGBB`; none if it has closed.
    pub fn pixels(&self, window: &str) -> Vec<Vec<u32>> {
        let read = || {
            let window = window.parse().ok()?;
            let size = self.server.get_geometry(window).ok()?.reply().ok()?;
            let asked = self.server.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, u32::MAX);
            let image = asked.ok()?.reply().ok()?;
            let colours =
                Vec::from_iter(image.data.chunks(4).map(|bgr| u32::from_le_bytes([bgr[0], bgr[1], bgr[2], 0])));
            Some(colours.chunks(size.width.into()).map(Vec::from).collect())
        };
        read().unwrap_or_default()
    }

    pub fn count_pixels(&self, window: &str, colour: u32) -> usize {
        self.pixels(window).concat().into_iter().filter(|pixel| *pixel == colour).count()
    }

    /// With `TABVALET_SCREENS` set to a folder, leaves a picture of the window there for a person to look at.
    pub fn keep_picture(&self, window: &str, name: &str) {
        let Some(folder) = std::env::var_os("TABVALET_SCREENS") else { return };
        let rows = self.pixels(window);
        let file = std::fs::File::create(Path::new(&folder).join(format!("{name}.png"))).unwrap();
        let mut png = png::Encoder::new(file, rows.first().map_or(0, Vec::len) as u32, rows.len() as u32);
        png.set_color(png::ColorType::Rgb);
        let samples =
            Vec::from_iter(rows.concat().into_iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)));
        // The window may have closed.
        let _ = png.write_header().and_then(|mut png| png.write_image_data(&samples));
    }

    /// The same for a file that the product has made.
    pub fn keep_file(&self, file: &Path, name: &str) {
        if let Some(folder) = std::env::var_os("TABVALET_SCREENS") {
            std::fs::copy(file, Path::new(&folder).join(name)).unwrap();
        }
    }

    /// Does nothing if the window has closed.
    pub fn click_at(&self, window: &str, x: i32, y: i32) {
        self.try_xdotool(&["mousemove", "--window", window, &x.to_string(), &y.to_string(), "click", "1"]);
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&["key", keys]);
    }
}
