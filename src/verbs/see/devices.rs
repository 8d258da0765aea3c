//! The presets of `emulate --device`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bidi::emulation::Size;

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Device {
    IphoneSe,
    #[value(name = "iphone-14")]
    #[serde(rename = "iphone-14")]
    Iphone14,
    #[value(name = "iphone-14-pro-max")]
    #[serde(rename = "iphone-14-pro-max")]
    Iphone14ProMax,
    #[value(name = "pixel-7")]
    #[serde(rename = "pixel-7")]
    Pixel7,
    GalaxyS23,
    IpadMini,
    Laptop,
    Desktop,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub viewport: Size,
    pub pixel_ratio: f64,
    /// Absent for the browser's own.
    pub user_agent: Option<&'static str>,
    pub touch: bool,
}

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
                      Version/17.5 Mobile/15E148 Safari/604.1";
const IPAD: &str = "Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
                    Version/17.5 Mobile/15E148 Safari/604.1";
const ANDROID: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
                       Chrome/140.0.0.0 Mobile Safari/537.36";

impl Device {
    pub fn traits(self) -> Traits {
        let (width, height, pixel_ratio, user_agent) = match self {
            Device::IphoneSe => (375, 667, 2.0, Some(IPHONE)),
            Device::Iphone14 => (390, 844, 3.0, Some(IPHONE)),
            Device::Iphone14ProMax => (430, 932, 3.0, Some(IPHONE)),
            Device::Pixel7 => (412, 915, 2.625, Some(ANDROID)),
            Device::GalaxyS23 => (360, 780, 3.0, Some(ANDROID)),
            Device::IpadMini => (744, 1133, 2.0, Some(IPAD)),
            Device::Laptop => (1366, 768, 1.0, None),
            Device::Desktop => (1920, 1080, 1.0, None),
        };
        Traits { viewport: Size { width, height }, pixel_ratio, user_agent, touch: user_agent.is_some() }
    }
}
