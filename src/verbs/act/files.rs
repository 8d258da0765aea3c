//! `upload` and `download`.

use std::path::PathBuf;
use std::time::Duration;

use super::action::{Acted, Action, Checks};
use crate::error::Result;
use crate::page::act::{Actor, Downloaded, Subject, UploadMode};
use crate::page::target::Target;
use crate::session::policy;

/// Give files to a file input, a button that opens the picker, or a drop zone
#[derive(clap::Args)]
pub struct Upload {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    /// Repeat it for several files
    #[arg(long = "file", value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How the target takes files [default: found out from the target]
    #[arg(long, value_enum)]
    mode: Option<UploadMode>,
    #[command(flatten)]
    checks: Checks,
}

impl Action for Upload {
    const NAME: &str = "upload";
    const EXAMPLE: &str = "upload @e5 --file report.pdf";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let mut paths = Vec::new();
        for named in &self.files {
            paths.push(policy::permit_upload(actor.tab().turn(), named).await?);
        }
        let way = actor.upload(&Subject::Named(self.target.clone()), &paths, self.mode).await?;
        let names: Vec<_> = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect();
        Ok(Acted::on(&format!("gave {names:?} to"), &way.target).with("mode", way.mode).with("files", names))
    }
}

/// Click an element, and save the file that it downloads
#[derive(clap::Args)]
pub struct Download {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    /// The file's path, or a folder in which it keeps its own name
    #[arg(long, value_name = "PATH", default_value = ".")]
    out: PathBuf,
    /// Replace a file that exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    checks: Checks,
}

impl Action for Download {
    const NAME: &str = "download";
    const EXAMPLE: &str = "download @e6 --out report.pdf";
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let (target, Downloaded { path, bytes }) =
            actor.download(&Subject::Named(self.target.clone()), &self.out, self.overwrite).await?;
        let acted = Acted::new(format!("saved {} ({bytes} bytes)", path.display()));
        Ok(acted.with("target", target).with("path", path).with("bytes", bytes))
    }
}
