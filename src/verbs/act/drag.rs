//! `drag`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use super::pointer::at_pixel;
use crate::argument::{Parsed, Time, Whole};
use crate::error::{Code, Result};
use crate::page::act::{Actor, DEFAULT_HOLD, DEFAULT_SPEED, Dragged, Gesture, MayHold, Point, Subject};
use crate::page::target::Target;

const MOST_POINTS_TO_PASS: usize = 200;

/// An end of the drag that is written as `X,Y`, which no selector can be.
fn pixel_of(end: &Target) -> Option<Point> {
    end.to_string().parse().ok()
}

/// Drag from an element or a point to another
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Drag {
    /// What to pick up: a ref (@e4), a CSS selector, a locator, or X,Y of the last screenshot
    source: Target,
    /// Where to let go of it
    destination: Target,
    /// Pick it up at these CSS pixels from its top left
    #[arg(long, value_name = "X,Y")]
    from_offset: Option<Parsed<Point>>,
    /// Let go at these CSS pixels from the destination's top left
    #[arg(long, value_name = "X,Y")]
    to_offset: Option<Parsed<Point>>,
    /// Pass this point (may be repeated): a pixel of the screenshot if SOURCE is one, or else from SOURCE's top left
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    #[serde(default)]
    via: Vec<Parsed<Point>>,
    /// How long to keep the button down before moving, up to 5s [default: 300ms]
    #[arg(long, value_name = "TIME")]
    hold: Option<Time<0, 5>>,
    /// The most CSS pixels a second
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    speed: Whole<20, 20_000, DEFAULT_SPEED>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Drag {
    const NAME: &str = "drag";
    const EXAMPLE: &str = "drag @e4 @e9";
    const MAY_HOLD: MayHold = MayHold::Keys;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn check(&self) -> Result<()> {
        let refuse = |why: &str| Err(Code::InvalidArgument.because(why));
        let ends = [(&self.source, &self.from_offset), (&self.destination, &self.to_offset)];
        if ends.iter().any(|(end, offset)| pixel_of(end).is_some() && offset.is_some()) {
            return refuse("an offset goes with an element, and not with a point");
        }
        if self.via.len() > MOST_POINTS_TO_PASS {
            return refuse(&format!("a drag passes at most {MOST_POINTS_TO_PASS} points"));
        }
        Ok(())
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let tab = actor.tab();
        let subject = |end: &Target, offset: &Option<Parsed<Point>>| match (pixel_of(end), offset.as_deref()) {
            (Some(pixel), _) => at_pixel(tab, pixel),
            (None, Some(&offset)) => Subject::Within(end.clone(), offset),
            (None, None) => Subject::Named(end.clone()),
        };
        let (from, to) = (subject(&self.source, &self.from_offset), subject(&self.destination, &self.to_offset));
        // The points to pass are in the source's coordinates.
        let like_source = |point: &Parsed<Point>| match (&from, at_pixel(tab, **point)) {
            (Subject::OnPage(_), Subject::OnPage(on_page)) => Ok(on_page),
            (Subject::OnPage(_), _) => Err(Code::InvalidArgument.because("a --via point is outside the screenshot")),
            _ => Ok(**point),
        };
        let via = self.via.iter().map(like_source).collect::<Result<_>>()?;
        let gesture = Gesture { via, hold: self.hold.map_or(DEFAULT_HOLD, Time::get), speed: self.speed.get() };
        let (source, destination, dragged) = actor.drag(&from, &to, &gesture).await?;
        let remark = match dragged {
            Some(Dragged::Moved { by }) => format!("; it moved by {:.0},{:.0}", by.x, by.y),
            Some(Dragged::Redrawn) => "; the page removed or redrew it".to_owned(),
            Some(Dragged::PageChanged) => "; it did not move, and something else changed".to_owned(),
            Some(Dragged::Canvas) => "; only a screenshot shows what that drew".to_owned(),
            Some(Dragged::Nothing) => "; nothing moved".to_owned(),
            None => String::new(),
        };
        let done = if matches!(dragged, Some(Dragged::Nothing)) { "pulled at" } else { "dragged" };
        let acted = Acted::on(done, &source).saying(format_args!(" onto {destination}{remark}"));
        Ok(acted.with("destination", destination).with("drag", dragged))
    }
}
