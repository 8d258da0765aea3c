//! Emulation: plain BiDi, with two exceptions. No browser gives out the position without a permission that would hold
//! in the person's own tabs too, and BiDi has no command for media features.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::Workaround;
use super::page_script::PageScript;
use crate::bidi::ContextId;
use crate::bidi::emulation::*;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::{Code, Result};
use crate::util::Locked;

const TOUCH_POINTS: u32 = 5;
const GEOLOCATION: &str = include_str!("geolocation.js");

/// One thing about a tab; `None` and `false` mean as it really is.
#[derive(Debug, Clone, PartialEq)]
pub enum Setting {
    Locale(Option<String>),
    Timezone(Option<String>),
    UserAgent(Option<String>),
    Viewport(Option<Size>),
    PixelRatio(Option<f64>),
    Touch(bool),
    Offline(bool),
    ColorScheme(Option<&'static str>),
    ReducedMotion(bool),
    /// Latitude and longitude.
    Geolocation(Option<[f64; 2]>),
}

impl Setting {
    pub fn name(&self) -> &'static str {
        self.name_and_off().0
    }

    fn off(&self) -> Setting {
        self.name_and_off().1
    }

    fn name_and_off(&self) -> (&'static str, Setting) {
        match self {
            Setting::Locale(_) => ("locale", Setting::Locale(None)),
            Setting::Timezone(_) => ("timezone", Setting::Timezone(None)),
            Setting::UserAgent(_) => ("user_agent", Setting::UserAgent(None)),
            Setting::Viewport(_) => ("viewport", Setting::Viewport(None)),
            Setting::PixelRatio(_) => ("pixel_ratio", Setting::PixelRatio(None)),
            Setting::Touch(_) => ("touch", Setting::Touch(false)),
            Setting::Offline(_) => ("offline", Setting::Offline(false)),
            Setting::ColorScheme(_) => ("color_scheme", Setting::ColorScheme(None)),
            Setting::ReducedMotion(_) => ("reduced_motion", Setting::ReducedMotion(false)),
            Setting::Geolocation(_) => ("geolocation", Setting::Geolocation(None)),
        }
    }
}

/// What is emulated in one tab.
#[derive(Default)]
pub struct Emulation {
    settings: Mutex<Vec<Setting>>,
    position_script: Mutex<Option<PageScript>>,
}

impl Emulation {
    pub fn settings(&self) -> Vec<Setting> {
        self.settings.locked().clone()
    }
}

/// Applies the settings in order, or with `None` ends them all. Gives the names of those that the browser lacks.
pub struct Emulate(pub Arc<Emulation>, pub Option<Vec<Setting>>);

impl Workaround for Emulate {
    type Output = Vec<&'static str>;

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<Self::Output> {
        let Emulate(emulation, settings) = self;
        let mut lacking = Vec::new();
        for setting in settings.unwrap_or_else(|| emulation.settings().iter().map(Setting::off).collect()) {
            let earlier = emulation.settings().into_iter().find(|earlier| earlier.name() == setting.name());
            let earlier = earlier.unwrap_or_else(|| setting.off());
            if earlier == setting {
                continue;
            }
            match apply(browser, tab, &emulation, setting.clone()).await {
                Ok(()) => {
                    let mut settings = emulation.settings.locked();
                    settings.retain(|other| *other != earlier);
                    settings.extend((setting != setting.off()).then_some(setting));
                }
                Err(error) if error.code == Code::Unsupported => lacking.push(setting.name()),
                Err(error) if error.details.get("bidi_error").is_some_and(|kind| kind == "invalid argument") => {
                    // Chrome's mapper keeps a value that the browser refused.
                    apply(browser, tab, &emulation, earlier).await?;
                    return Err(Code::InvalidArgument.because(format!(
                        "the browser refused the {}: {}",
                        setting.name(),
                        error.message
                    )));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(lacking)
    }
}

/// Ends all emulation in a tab that may have closed.
pub struct TakeBack(pub Arc<Emulation>);

impl Workaround for TakeBack {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        // First, because its script alone outlasts the tab.
        let position = set_position(browser, tab, &self.0, None).await;
        Emulate(self.0, None).run(browser, tab).await.and(position)
    }
}

async fn apply(browser: &Browser, tab: &ContextId, emulation: &Emulation, setting: Setting) -> Result<()> {
    let (client, context, contexts) = (&browser.client, tab.clone(), [tab.clone()]);
    match setting {
        Setting::Locale(locale) => client.send(&SetLocale { contexts, locale }).await,
        Setting::Timezone(timezone) => client.send(&SetTimezone { contexts, timezone }).await,
        Setting::UserAgent(user_agent) => client.send(&SetUserAgent { contexts, user_agent }).await,
        Setting::PixelRatio(device_pixel_ratio) => client.send(&SetPixelRatio { context, device_pixel_ratio }).await,
        Setting::Touch(on) => client.send(&SetTouch { contexts, max_touch_points: on.then_some(TOUCH_POINTS) }).await,
        Setting::Offline(on) => {
            client.send(&SetNetwork { contexts, network_conditions: on.then_some(NetworkConditions::Offline) }).await
        }
        Setting::Viewport(viewport) => {
            // An older browser cannot change the screen's size, and the viewport is what matters.
            let _ = client.send(&SetScreen { contexts, screen_area: viewport }).await;
            client.send(&SetViewport { context, viewport }).await
        }
        Setting::ColorScheme(_) | Setting::ReducedMotion(_) => {
            return set_media(browser, tab, emulation, setting).await;
        }
        Setting::Geolocation(position) => return set_position(browser, tab, emulation, position).await,
    }
    .map(drop)
}

/// Chrome takes all media features in one command, in which those that are left out are as they really are.
async fn set_media(browser: &Browser, tab: &ContextId, emulation: &Emulation, changed: Setting) -> Result<()> {
    if browser.kind() != Kind::Chrome {
        return Err(Code::Unsupported.because("this browser cannot emulate media features"));
    }
    let others = emulation.settings().into_iter().filter(|other| other.name() != changed.name());
    let feature = |setting| match setting {
        Setting::ColorScheme(Some(scheme)) => Some(json!({"name": "prefers-color-scheme", "value": scheme})),
        Setting::ReducedMotion(true) => Some(json!({"name": "prefers-reduced-motion", "value": "reduce"})),
        _ => None,
    };
    let features = Vec::from_iter(others.chain([changed.clone()]).filter_map(feature));
    let params = json!({"features": features});
    browser.cdp().send(Recipient::EmulatedPage(tab), "Emulation.setEmulatedMedia", params).await.map(drop)
}

async fn set_position(browser: &Browser, tab: &ContextId, emulation: &Emulation, to: Option<[f64; 2]>) -> Result<()> {
    let earlier = emulation.position_script.locked().take();
    if let Some(script) = earlier {
        script.remove(browser, tab).await?;
    }
    let Some(position) = to else { return Ok(()) };
    let keep = |script| *emulation.position_script.locked() = Some(script);
    PageScript::add(browser, tab, GEOLOCATION, json!(position), keep).await
}
