//! Screenshots. Chrome's mapper passes CSS pixels where CDP takes device-independent ones, so under page zoom its
//! pictures show the wrong part of the page.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::{ReadingWorkaround, Workaround};
use crate::bidi::ContextId;
use crate::bidi::capture::{Area, CaptureScreenshot, Clip, Origin};
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::{Code, Context, Result};

/// A PNG of the viewport, or of an area of the document, in device pixels.
pub struct Screenshot(pub Option<Area>);

impl ReadingWorkaround for Screenshot {}

impl Workaround for Screenshot {
    type Output = Vec<u8>;

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<Vec<u8>> {
        let base64 = match browser.kind() {
            Kind::Chrome => by_cdp(browser, tab, self.0).await?,
            Kind::Firefox => {
                let origin = if self.0.is_some() { Origin::Document } else { Origin::Viewport };
                let capture = CaptureScreenshot { context: tab.clone(), origin, clip: self.0.map(Clip::Box) };
                browser.client.send(&capture).await?.data
            }
        };
        BASE64_STANDARD.decode(base64).or_code(Code::ProtocolError, "the screenshot")
    }
}

async fn by_cdp(browser: &Browser, tab: &ContextId, area: Option<Area>) -> Result<String> {
    let page = Recipient::EmulatedPage(tab);
    let mut params = json!({"format": "png", "optimizeForSpeed": true});
    if let Some(Area { x, y, width, height }) = area {
        let metrics = browser.cdp().send(page, "Page.getLayoutMetrics", json!({})).await?;
        let zoom = metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0);
        params["clip"] =
            json!({"x": x * zoom, "y": y * zoom, "width": width * zoom, "height": height * zoom, "scale": 1});
        params["captureBeyondViewport"] = json!(true);
    }
    browser.cdp().get(page, "Page.captureScreenshot", params, "data").await
}
