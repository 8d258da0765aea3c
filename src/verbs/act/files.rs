//! `upload` and `download`.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use crate::argument::at_least_one;
use crate::error::{Code, Result};
use crate::page::act::{Actor, Downloaded, Subject, UploadMode};
use crate::page::target::{Target, resolve};
use crate::secrets::mask_url;
use crate::session::{Tab, policy};
use crate::verbs::NamedFile;

const SAVE_DIALOG_FOLLOWS: &str =
    "To download a file. Your browser is set to ask where to save it, and will do so next.";

/// Give files to a file input, a button that opens the picker, or a drop zone
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Upload {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    /// Repeat it for several files
    #[arg(long = "file", value_name = "FILE", required = true)]
    #[serde(rename = "file")]
    files: Vec<PathBuf>,
    /// How the target takes files [default: found out from the target]
    #[arg(long, value_enum)]
    mode: Option<UploadMode>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Upload {
    const NAME: &str = "upload";
    const EXAMPLE: &str = "upload @e5 --file report.pdf";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        Vec::from_iter(self.files.iter().map(|file| file.to_string_lossy())).join("\n")
    }

    fn files(&self) -> Vec<NamedFile> {
        self.files.iter().cloned().map(NamedFile::Uploaded).collect()
    }

    fn check(&self) -> Result<()> {
        at_least_one(&[("--file", !self.files.is_empty())])
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let (mut paths, mut private) = (Vec::new(), Vec::new());
        for named in &self.files {
            let upload = policy::permit_upload(actor.tab().turn(), named).await?;
            paths.push(upload.path);
            private.extend(upload.private);
        }
        if !private.is_empty() {
            self.ask_the_person(actor.tab(), &private).await?;
        }
        let way = actor.upload(&Subject::Named(self.target.clone()), &paths, self.mode).await?;
        let names: Vec<_> = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect();
        Ok(Acted::on(&format!("gave {names:?} to"), &way.target).with("mode", way.mode).with("files", names))
    }
}

impl Upload {
    async fn ask_the_person(&self, tab: &Tab, files: &[String]) -> Result<()> {
        let site = self.receiving_origin(tab).await?;
        policy::ask_about_upload(tab.turn(), files, &site).await?;
        match self.receiving_origin(tab).await? == site {
            true => Ok(()),
            false => Err(Code::FrameGone.because(format!("the page left {site} while the person was being asked"))),
        }
    }

    /// Of the target's frame, or of the tab if that frame has no address of its own.
    async fn receiving_origin(&self, tab: &Tab) -> Result<String> {
        let frame = tab.frame(&resolve(tab, &self.target).await?.frame).map(|frame| frame.url);
        let mut origins =
            frame.into_iter().chain([tab.url()]).flat_map(|url| url::Url::parse(&url).map(|it| it.origin()));
        Ok(origins
            .find(url::Origin::is_tuple)
            .map_or_else(|| "a page without an address".to_owned(), |it| it.ascii_serialization()))
    }
}

/// Click an element or open an address, and save the file that it leads to
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Download {
    /// A ref (@e4), a CSS selector, a locator, or a URL that starts with http:, https: or blob:
    target: Target,
    /// The file's path, or a folder in which it keeps its own name
    #[arg(long, value_name = "PATH", default_value_os_t = working_folder())]
    #[serde(default = "working_folder")]
    out: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

fn working_folder() -> PathBuf {
    ".".into()
}

impl Download {
    fn address(&self) -> Option<url::Url> {
        // `a:hover` is a selector, although it would pass for a URL.
        url::Url::parse(&self.target.to_string()).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "blob"))
    }
}

impl Action for Download {
    const NAME: &str = "download";
    const EXAMPLE: &str = "download @e6 --out report.pdf";
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.address().map(String::from).unwrap_or_default()
    }

    fn files(&self) -> Vec<NamedFile> {
        vec![NamedFile::WrittenInto(self.out.clone())]
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        if actor.tab().downloads_ask_the_person() {
            actor.tab().require_allow(SAVE_DIALOG_FOLLOWS);
        }
        let (target, Downloaded { path, bytes }) = match self.address() {
            Some(url) => (mask_url(url.as_str()), actor.download_address(&url, &self.out).await?),
            None => actor.download(&Subject::Named(self.target.clone()), &self.out).await?,
        };
        let acted = Acted::new(format!("saved {} ({bytes} bytes)", path.display()));
        Ok(acted.with("target", target).with("path", path).with("bytes", bytes))
    }
}
