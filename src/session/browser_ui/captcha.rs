//! Recognising the frame of a CAPTCHA or a bot check, which only the person may answer.

use url::Url;

use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::session::Tab;

/// Parts of such a frame's host and path. Sites also serve these from their own domains.
const MARKS: &[&str] = &[
    "/recaptcha/api2/",
    "/recaptcha/enterprise/",
    "hcaptcha.com/",
    "/hcaptcha.html",
    "/cdn-cgi/challenge-platform/",
    "arkoselabs.com/",
    "funcaptcha.com/",
    "captcha-delivery.com/",
    "geetest.com/",
    "frcapi.com/",
];

pub fn is_challenge(address: &str) -> bool {
    let Ok(url) = Url::parse(address) else { return false };
    let place = format!("{}{}", url.host_str().unwrap_or_default(), url.path());
    // The badge of a reCAPTCHA that asks nothing of anyone.
    let is_badge = url.query_pairs().any(|(name, value)| name == "size" && value == "invisible");
    !is_badge && MARKS.iter().any(|mark| place.contains(mark))
}

impl Tab {
    pub(in crate::session) fn refuse_input_to_captcha(&self, frame: &ContextId) -> Result<()> {
        match self.frame(frame).is_some_and(|frame| frame.parent.is_some() && is_challenge(&frame.url)) {
            true => Err(Code::PersonRequired.because("this is part of a CAPTCHA or a bot check")),
            false => Ok(()),
        }
    }
}
