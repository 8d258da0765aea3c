//! `click`, `hover`, `scroll-to` and `wheel`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use crate::argument::{Parsed, Whole, comma_separated};
use crate::error::{Code, Result};
use crate::page::act::{self, Actor, Button, MayHold, Modifier, Point, Subject};
use crate::page::target::Target;
use crate::session::Tab;

// An element, a point, or a point in an element.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub(super) struct Place {
    /// A ref (@e4), a CSS selector or a locator
    target: Option<Target>,
    /// A pixel of the tab's last screenshot; with a target, CSS pixels from its top left
    #[arg(long, value_name = "X,Y")]
    at: Option<Parsed<Point>>,
}

impl Place {
    pub(super) fn subject(&self, tab: &Tab) -> Option<Subject> {
        match (self.target.clone(), self.at.as_deref().copied()) {
            (Some(target), None) => Some(Subject::Named(target)),
            (Some(target), Some(offset)) => Some(Subject::Within(target, offset)),
            (None, Some(pixel)) => Some(at_pixel(tab, pixel)),
            (None, None) => None,
        }
    }

    pub(super) fn required(&self, tab: &Tab) -> Result<Subject> {
        self.subject(tab).ok_or_else(|| Code::InvalidArgument.because("give a target, or a point with --at X,Y"))
    }
}

/// A pixel of the tab's last screenshot, or of the viewport if there is none.
pub(super) fn at_pixel(tab: &Tab, pixel: Point) -> Subject {
    match tab.state().views.last_screenshot.page_point(pixel.x, pixel.y) {
        Some((x, y)) => Subject::OnPage(Point { x, y }),
        None => Subject::InView(pixel),
    }
}

/// Click an element, or a point of a screenshot
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Click {
    #[command(flatten)]
    #[serde(flatten)]
    place: Place,
    /// The mouse button
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    button: Button,
    /// 2 for a double click, 3 for a triple click
    #[arg(long, alias = "click-count", default_value_t)]
    #[serde(default)]
    count: Whole<1, 3>,
    /// Keys to hold: Alt, Control, Meta, Shift, or Mod for the platform's own
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[serde(default, with = "comma_separated")]
    #[schemars(with = "Vec<String>")]
    modifiers: Vec<Parsed<Modifier>>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Click {
    const NAME: &str = "click";
    const EXAMPLE: &str = "click @e4";
    const MAY_HOLD: MayHold = MayHold::Keys;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let modifiers = self.modifiers.iter().map(|modifier| **modifier).collect();
        let click = act::Click { button: self.button, count: self.count.get() as u8, modifiers };
        if click.count > 1 && click.button == Button::Right {
            return Err(Code::InvalidArgument.because("the right button clicks once"));
        }
        let acted = Acted::on("clicked", &actor.click(&self.place.required(actor.tab())?, &click).await?);
        Ok(match actor.was_only_pressed() {
            true => {
                acted.saying("; the page acted on the press, so no click event followed").with("pressed_only", true)
            }
            false => acted,
        })
    }
}

/// Move the pointer onto an element, and leave it there
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Hover {
    #[command(flatten)]
    #[serde(flatten)]
    place: Place,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Hover {
    const NAME: &str = "hover";
    const EXAMPLE: &str = "hover @e4";
    const MAY_HOLD: MayHold = MayHold::Keys;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        Ok(Acted::on("hovering over", &actor.hover(&self.place.required(actor.tab())?).await?))
    }
}

/// Scroll an element into view, and give the part of it that shows
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct ScrollTo {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for ScrollTo {
    const NAME: &str = "scroll-to";
    const EXAMPLE: &str = "scroll-to @e40";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let (target, bounds) = actor.scroll_to(&Subject::Named(self.target.clone())).await?;
        let shown =
            format!(", which shows {:.0}x{:.0} at {:.0},{:.0}", bounds.width, bounds.height, bounds.x, bounds.y);
        Ok(Acted::on("scrolled to", &target).saying(shown).with("bounds", bounds))
    }
}

/// Turn the mouse wheel over an element, or over the middle of the page
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Wheel {
    #[command(flatten)]
    #[serde(flatten)]
    place: Place,
    /// Pixels to the right; negative for left
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    #[serde(default)]
    delta_x: i32,
    /// Pixels down; negative for up
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    #[serde(default)]
    delta_y: i32,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Wheel {
    const NAME: &str = "wheel";
    const EXAMPLE: &str = "wheel --delta-y 600";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        if (self.delta_x, self.delta_y) == (0, 0) {
            return Err(Code::InvalidArgument.because("say how far, with --delta-y or --delta-x"));
        }
        let subject = self.place.subject(actor.tab()).unwrap_or(Subject::Middle);
        let (target, scrolled) = actor.wheel(&subject, (self.delta_x, self.delta_y)).await?;
        let acted = Acted::on("turned the wheel over", &target).with("scrolled", scrolled);
        Ok(match scrolled {
            Some(Point { x: 0.0, y: 0.0 }) => acted.saying("; nothing scrolled"),
            Some(Point { x, y }) => acted.saying(format_args!("; scrolled by {x:.0},{y:.0}")),
            None => acted.saying("; the page took the wheel and drew something else"),
        })
    }
}
