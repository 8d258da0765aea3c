//! <https://www.w3.org/TR/webdriver-bidi/#module-storage>

use serde::{Deserialize, Serialize};

use super::command;

/// Every cookie of the default user context.
#[derive(Serialize)]
pub struct GetCookies {}
command!(GetCookies, "storage.getCookies" => Cookies);

#[derive(Deserialize)]
pub struct Cookies {
    pub cookies: Vec<CookieHost>,
}

/// Where a cookie is sent. Its name and value are not read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CookieHost {
    pub domain: String,
    same_site: String,
}

impl CookieHost {
    pub fn is_sent_cross_site(&self) -> bool {
        self.same_site == "none"
    }
}
