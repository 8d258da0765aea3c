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

impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Point {
    /// The point that lies this far along the line to `end`, or `end` itself if that is nearer.
    pub fn towards(self, end: Point, distance: f64) -> Point {
        let part = distance / self.distance_to(end);
        if part < 1.0 {
            Point { x: self.x + (end.x - self.x) * part, y: self.y + (end.y - self.y) * part }
        } else {
            end
        }
    }

    pub fn distance_to(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}
