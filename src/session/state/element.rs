//! Elements and points of a page.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::bidi::ContextId;

/// An element, as the page library names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Handle {
    pub document: String,
    pub id: u32,
}

/// An element, and the frame that it is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub frame: ContextId,
    pub handle: Handle,
}

/// In CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Point, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let point = text.split_once(',').and_then(|(x, y)| Some(Point { x: number(x)?, y: number(y)? }));
        point.ok_or("a point is X,Y, such as 120,48")
    }
}

impl Point {
    pub fn distance_to(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}
