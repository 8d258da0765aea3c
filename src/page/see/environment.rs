//! The device that a page believes it is on, by which `emulate` and `window resize` report what took effect.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::bidi::emulation::Size;
use crate::error::Result;
use crate::page::script::{self, function};
use crate::session::Tab;

#[derive(Serialize, Deserialize, TS)]
pub struct Environment {
    pub viewport: Size,
    pub pixel_ratio: f64,
    pub touch: bool,
    pub user_agent: String,
    pub locale: String,
    pub timezone: String,
    pub offline: bool,
    pub color_scheme: String,
    pub reduced_motion: bool,
}

#[derive(Serialize, TS)]
struct ReadEnvironment;
function!(ReadEnvironment, reads "environment" => Environment);

impl Environment {
    pub async fn of(tab: &Tab) -> Result<Environment> {
        script::read(tab, tab.context(), &ReadEnvironment).await
    }
}
