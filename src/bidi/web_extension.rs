//! <https://www.w3.org/TR/webdriver-bidi/#module-webExtension>

use std::path::PathBuf;

use serde::Serialize;

use super::{Empty, command};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    pub extension_data: ExtensionData,
}
command!(Install, "webExtension.install" => Empty);

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ExtensionData {
    /// A folder that holds the unpacked extension.
    Path { path: PathBuf },
}
