//! What makes a tab seem to be another device in another place, and the size of its window. `None` ends an override.
//! <https://www.w3.org/TR/webdriver-bidi/#module-emulation>

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::script::PreloadScript;
use super::{ContextId, Empty, command};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetViewport {
    pub context: ContextId,
    pub viewport: Option<Size>,
}
command!(SetViewport, "browsingContext.setViewport" => Empty);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetPixelRatio {
    pub context: ContextId,
    pub device_pixel_ratio: Option<f64>,
}
command!(SetPixelRatio, "browsingContext.setViewport" => Empty);

/// A preload script for the page's own realm.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddPageScript<'a> {
    pub function_declaration: &'a str,
    pub contexts: [ContextId; 1],
}
command!(AddPageScript<'_>, "script.addPreloadScript" => PreloadScript);

/// Defines a command that overrides one thing in one tab.
macro_rules! overrides {
    ($($command:ident { $field:ident: $value:ty } = $method:literal;)*) => {$(
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $command {
            pub contexts: [ContextId; 1],
            pub $field: Option<$value>,
        }
        command!($command, $method => Empty);
    )*};
}

overrides! {
    SetUserAgent { user_agent: String } = "emulation.setUserAgentOverride";
    SetLocale { locale: String } = "emulation.setLocaleOverride";
    SetTimezone { timezone: String } = "emulation.setTimezoneOverride";
    SetScreen { screen_area: Size } = "emulation.setScreenSettingsOverride";
    SetTouch { max_touch_points: u32 } = "emulation.setTouchOverride";
    SetNetwork { network_conditions: NetworkConditions } = "emulation.setNetworkConditions";
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum NetworkConditions {
    Offline,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetClientWindowState {
    pub client_window: String,
    /// Only a `normal` window takes a size.
    pub state: &'static str,
    #[serde(flatten)]
    pub size: Option<Size>,
}
command!(SetClientWindowState, "browser.setClientWindowState" => Size);
