//! `emulate` and `window resize`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::devices::Device;
use crate::argument::{Parsed, Whole, excludes, needs};
use crate::bidi::emulation::Size;
use crate::browser::workarounds::emulation::{self, Setting};
use crate::browser::workarounds::window;
use crate::error::{Code, Result};
use crate::page::see::Environment;
use crate::session::{Holding, InputTab};
use crate::util::one_line;
use crate::verbs::{Class, Verb};

type Side = Whole<50, 8000>;

/// Make the tab seem another device, in another place, or offline; without flags, show what it seems now
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Emulate {
    /// Sets the viewport, pixel ratio, user agent and touch; the other flags go before it
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<Device>,
    /// The viewport's width, in CSS pixels
    #[arg(long)]
    width: Option<Side>,
    /// The viewport's height, in CSS pixels
    #[arg(long)]
    height: Option<Side>,
    /// Device pixels to a CSS pixel
    #[arg(long, visible_alias = "dpr", value_name = "RATIO")]
    pixel_ratio: Option<PixelRatio>,
    #[arg(long, visible_alias = "ua", value_name = "TEXT")]
    user_agent: Option<Parsed<UserAgent>>,
    /// Such as de-DE
    #[arg(long)]
    locale: Option<String>,
    /// Such as Asia/Tokyo
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Such as 48.86,2.35
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    geolocation: Option<Parsed<Position>>,
    /// Cut the tab off from the network; --offline=false puts it back
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    offline: Option<bool>,
    /// The page's prefers-color-scheme
    #[arg(long, value_enum, ignore_case = true, value_name = "SCHEME")]
    color_scheme: Option<ColorScheme>,
    /// Have the page find that less motion is preferred; --reduced-motion=false ends that
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    reduced_motion: Option<bool>,
    /// End all emulation
    #[arg(long)]
    #[serde(default)]
    off: bool,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum ColorScheme {
    Light,
    Dark,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
struct PixelRatio(f64);

impl TryFrom<f64> for PixelRatio {
    type Error = &'static str;

    fn try_from(ratio: f64) -> Result<PixelRatio, Self::Error> {
        (0.25..=5.0).contains(&ratio).then_some(PixelRatio(ratio)).ok_or("give a number from 0.25 to 5")
    }
}

impl FromStr for PixelRatio {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PixelRatio, Self::Err> {
        text.parse().unwrap_or(f64::NAN).try_into()
    }
}

#[derive(Clone)]
struct UserAgent(String);

impl FromStr for UserAgent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<UserAgent, Self::Err> {
        let fits_a_header = !text.is_empty() && text.chars().all(|c| c.is_ascii() && !c.is_control());
        fits_a_header.then(|| UserAgent(text.to_owned())).ok_or("give one line of ASCII text")
    }
}

#[derive(Clone)]
struct Position([f64; 2]);

impl FromStr for Position {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Position, Self::Err> {
        let degrees = |text: &str, most: f64| text.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= most);
        let both = text.split_once(',').and_then(|(north, east)| Some([degrees(north, 90.0)?, degrees(east, 180.0)?]));
        both.map(Position).ok_or("give latitude and longitude in degrees, as in 48.86,2.35")
    }
}

#[derive(Serialize)]
pub struct Emulated {
    emulated: Vec<&'static str>,
    unsupported: Vec<&'static str>,
    #[serde(flatten)]
    found: Environment,
    #[serde(skip_serializing_if = "Option::is_none")]
    geolocation: Option<[f64; 2]>,
}

impl Verb for Emulate {
    const NAME: &str = "emulate";
    const EXAMPLE: &str = "emulate --device iphone-14 --locale de-DE";
    const CLASS: Class = Class::Arrange;
    type On = InputTab;
    type Output = Emulated;

    fn check(&self) -> Result<()> {
        let (width, height) = (("--width", self.width.is_some()), ("--height", self.height.is_some()));
        needs(width, &[height]).and(needs(height, &[width]))?;
        let settings = [
            ("--device", self.device.is_some()),
            width,
            ("--pixel-ratio", self.pixel_ratio.is_some()),
            ("--user-agent", self.user_agent.is_some()),
            ("--locale", self.locale.is_some()),
            ("--timezone", self.timezone.is_some()),
            ("--geolocation", self.geolocation.is_some()),
            ("--offline", self.offline.is_some()),
            ("--color-scheme", self.color_scheme.is_some()),
            ("--reduced-motion", self.reduced_motion.is_some()),
        ];
        excludes(("--off", self.off), &settings)
    }

    async fn run(self, tab: InputTab) -> Result<Emulated> {
        let emulation = tab.state().emulation.clone();
        let before = emulation.settings();
        if before.is_empty() {
            tab.when_released(emulation::TakeBack(emulation.clone()));
        }
        let wanted = (!self.off).then(|| self.settings());
        tab.effect().dispatching();
        let unsupported =
            match tab.act_by_workaround(tab.context(), emulation::Emulate(emulation.clone(), wanted)).await {
                Err(error) if error.code != Code::InvalidArgument => return Err(error),
                known => known,
            };
        let settings = emulation.settings();
        if settings == before {
            tab.effect().came_to_nothing()
        } else {
            tab.effect().committed()
        }
        let unsupported = unsupported?;
        if settings.is_empty() && !unsupported.is_empty() {
            return Err(Code::Unsupported.because(format!("this browser cannot emulate: {}", unsupported.join(", "))));
        }
        let position = |setting: &Setting| if let Setting::Geolocation(position) = setting { *position } else { None };
        Ok(Emulated {
            emulated: settings.iter().map(Setting::name).collect(),
            unsupported,
            found: Environment::of(&tab).await?,
            geolocation: settings.iter().find_map(position),
        })
    }
}

impl Emulate {
    /// Those that a browser may refuse come first, so that a refusal changes as little as it can.
    fn settings(self) -> Vec<Setting> {
        let device = self.device.map(Device::traits);
        let size = self.width.zip(self.height).map(|(width, height)| Size { width: width.get(), height: height.get() });
        let user_agent = self
            .user_agent
            .map(|agent| Some(agent.into_value().0))
            .or(device.map(|device| device.user_agent.map(str::to_owned)));
        let settings = [
            self.timezone.map(Some).map(Setting::Timezone),
            self.locale.map(Some).map(Setting::Locale),
            user_agent.map(Setting::UserAgent),
            size.or(device.map(|device| device.viewport)).map(Some).map(Setting::Viewport),
            self.pixel_ratio
                .map(|ratio| ratio.0)
                .or(device.map(|device| device.pixel_ratio))
                .map(Some)
                .map(Setting::PixelRatio),
            device.map(|device| Setting::Touch(device.touch)),
            self.geolocation.map(|position| Some(position.0)).map(Setting::Geolocation),
            self.offline.map(Setting::Offline),
            self.color_scheme.map(|scheme| Setting::ColorScheme(Some(scheme.into()))),
            self.reduced_motion.map(Setting::ReducedMotion),
        ];
        settings.into_iter().flatten().collect()
    }
}

impl fmt::Display for Emulated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Environment { viewport: Size { width, height }, pixel_ratio, touch, locale, timezone, offline, .. } =
            &self.found;
        writeln!(
            f,
            "emulated: {}",
            if self.emulated.is_empty() { "nothing".to_owned() } else { self.emulated.join(", ") }
        )?;
        if !self.unsupported.is_empty() {
            writeln!(f, "unsupported in this browser: {}", self.unsupported.join(", "))?;
        }
        write!(f, "the page finds: viewport {width}x{height}, pixel ratio {pixel_ratio}, touch {touch}, ")?;
        write!(f, "locale {locale}, time zone {timezone}, offline {offline}, ")?;
        write!(f, "colour scheme {}, reduced motion {}, ", self.found.color_scheme, self.found.reduced_motion)?;
        self.geolocation.iter().try_for_each(|[north, east]| write!(f, "position {north},{east}, "))?;
        write!(f, "user agent {:?}", one_line(&self.found.user_agent, 300))
    }
}

/// Set the outer size of the Agent Window
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct ResizeWindow {
    /// In pixels
    #[arg(long)]
    width: Side,
    /// In pixels
    #[arg(long)]
    height: Side,
}

#[derive(Serialize)]
pub struct Resized {
    #[serde(flatten)]
    window: Size,
    as_asked: bool,
    viewport: Size,
}

impl Verb for ResizeWindow {
    const NAME: &str = "window resize";
    const EXAMPLE: &str = "window resize --width 1280 --height 800";
    const CLASS: Class = Class::Arrange;
    type On = InputTab;
    type Output = Resized;

    async fn run(self, tab: InputTab) -> Result<Resized> {
        if *tab.holding() == Holding::Borrowed {
            let refusal = Code::TabBorrowed.because("a borrowed tab may be in a window of the person's");
            return Err(refusal.with_hint("Select a tab of the session's own, or use `emulate --width --height`."));
        }
        let asked = Size { width: self.width.get(), height: self.height.get() };
        tab.effect().dispatching();
        let window = tab.act_by_workaround(tab.context(), window::ResizeWindow(asked)).await?;
        tab.effect().committed();
        let found = Environment::of(&tab).await?;
        Ok(Resized { window, as_asked: window == asked, viewport: found.viewport })
    }
}

impl fmt::Display for Resized {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Resized { window, viewport, .. } = self;
        write!(
            f,
            "the window is {}x{}, its viewport {}x{}",
            window.width, window.height, viewport.width, viewport.height
        )?;
        f.write_str(if self.as_asked {
            ""
        } else {
            "; the browser or the screen allows no other. `emulate` sets any viewport"
        })
    }
}
