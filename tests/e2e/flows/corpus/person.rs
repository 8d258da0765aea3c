//! The person's part in a case, played with xdotool while the agent works.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Deserialize;

use crate::support::Screen;

/// Longer than the extension's windows wait after stray input before their buttons work.
const A_MOMENT: Duration = Duration::from_millis(1100);

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Move {
    /// Waits for a window with this in its title.
    Sees { sees: String },
    /// Clicks the middle of a window, and types there.
    Types { types: String, r#in: String },
    /// Answers the request for a loan, of a tab or a sign-in.
    Lends { lends: bool },
    /// Answers the question whether to connect to a server.
    Connects { connects: bool },
    /// Answers the request for help.
    Helped { helped: bool },
    /// Answers the request to point at something.
    Pointed { pointed: bool },
}

/// Makes each move when its moment comes, and gives up when the attempt is over.
pub fn play(screen: &Screen, moves: &[Move], is_over: &AtomicBool) {
    let person = Person { screen, is_over };
    moves.iter().try_for_each(|next| match next {
        Move::Sees { sees } => person.await_window(sees).map(drop),
        Move::Types { types, r#in } => person.type_in(r#in, types),
        Move::Lends { lends } => person.answer("an agent", *lends),
        Move::Connects { connects } => person.answer("Connect this browser", *connects),
        Move::Helped { helped } => person.answer("needs your help", *helped),
        Move::Pointed { pointed } => person.answer("what you mean", *pointed),
    });
}

struct Person<'a> {
    screen: &'a Screen,
    is_over: &'a AtomicBool,
}

impl Person<'_> {
    fn pause(&self, length: Duration) -> Option<()> {
        std::thread::sleep(length);
        (!self.is_over.load(Ordering::Relaxed)).then_some(())
    }

    fn window(&self, title: &str) -> Option<String> {
        self.screen.windows().into_iter().find(|(_, name)| name.contains(title)).map(|(id, _)| id)
    }

    fn await_window(&self, title: &str) -> Option<String> {
        loop {
            self.pause(Duration::from_millis(200))?;
            if let Some(window) = self.window(title) {
                return Some(window);
            }
        }
    }

    fn type_in(&self, title: &str, text: &str) -> Option<()> {
        let window = self.await_window(title)?;
        self.pause(A_MOMENT)?;
        self.screen.activate(&window);
        let (width, height) = self.screen.size_of(&window)?;
        self.screen.click_at(&window, width / 4, height * 3 / 5);
        self.screen.try_xdotool(&["type", text]).map(drop)
    }

    /// The buttons are at the window's bottom right, Yes last.
    fn answer(&self, title: &str, agrees: bool) -> Option<()> {
        let window = self.await_window(title)?;
        loop {
            self.pause(A_MOMENT)?;
            let Some((width, height)) = self.screen.size_of(&window) else { return Some(()) };
            self.screen.click_at(&window, width - if agrees { 70 } else { 180 }, height - 38);
        }
    }
}
