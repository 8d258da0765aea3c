//! `mcp`.

use std::process::ExitCode;

use super::Terminal;
use crate::daemon::Dialer;
use crate::error::Result;
use crate::mcp;

/// Serve the commands as MCP tools on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet mcp --all")]
pub struct ServeMcp {
    /// Offer every tool, not only the everyday ones
    #[arg(long)]
    all: bool,
    /// This process cleans up after a server
    #[arg(long = mcp::JANITOR_FLAG, hide = true)]
    janitor: bool,
}

impl ServeMcp {
    pub async fn run(self, json: bool) -> ExitCode {
        match self.serve(json).await {
            Ok(()) => ExitCode::SUCCESS,
            // Standard output is the host's, so even with --json a failure goes to standard error.
            Err(error) => Terminal::new(false, false).finish(&error.into()),
        }
    }

    async fn serve(self, json: bool) -> Result<()> {
        let dialer = Dialer::from_env()?;
        if self.janitor {
            mcp::clean_up_after_server(Dialer { may_start: false, ..dialer }).await;
            return Ok(());
        }
        mcp::serve(dialer, mcp::Settings { all: self.all, json }).await
    }
}
