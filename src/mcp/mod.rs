//! The MCP server, derived from the verb table. It knows nothing of browsers: each call becomes a `Request`.

mod coercion;
mod janitor;
mod jobs;
mod reply;
mod sessions;
mod tools;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};
use tokio::sync::mpsc;

pub use janitor::{JANITOR_FLAG, clean_up_after_server};

use crate::caller::Progress;
use crate::daemon::Dialer;
use crate::error::{Code, Context, Result};
use crate::verbs::Outcome;
use crate::verbs::operations::GetReceipt;
use crate::verbs::see::Screenshot;
use janitor::Janitor;
use jobs::{JobHandle, Jobs};
use reply::ToolResult;
use sessions::OwnSessions;
use tools::Tool;

const INSTRUCTIONS: &str = include_str!("instructions.md");

pub struct Settings {
    /// Offer every tool instead of the everyday ones.
    pub all: bool,
    /// Reply with each command's JSON instead of its plain text.
    pub json: bool,
}

struct Server {
    tools: Vec<Tool>,
    sessions: Arc<OwnSessions>,
    jobs: Jobs,
    json: bool,
}

/// Serves on standard input and output until the host hangs up, then ends the sessions that it started.
pub async fn serve(dialer: Dialer, settings: Settings) -> Result<()> {
    let sessions = Arc::new(OwnSessions::new(dialer, Janitor::start()?));
    let tools = tools::offered(settings.all);
    let server = Server { tools, sessions: sessions.clone(), jobs: Jobs::default(), json: settings.json };
    let served = match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).or_code(Code::Internal, "the MCP server failed"),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).or_code(Code::InvalidArgument, "standard input does not speak MCP"),
    };
    sessions.end_all().await;
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabvalet", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("all tools come on one page, so there is no cursor", None));
        }
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name).ok_or_else(|| {
            let message = format!("there is no tool {:?}; `tabvalet mcp --all` offers more", request.name);
            ErrorData::invalid_params(message, None)
        })?;
        let reply = self.call(tool, request.arguments.unwrap_or_default(), &context).await;
        Ok(reply.unwrap_or_else(|error| Outcome::from(error).into()).into_result(self.json).into())
    }
}

impl Server {
    async fn call(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolResult> {
        let mut request = tool.read(arguments)?;
        if let Some(screenshot) = request.verb_mut::<Screenshot>() {
            screenshot.fit.get_or_insert_default();
        }
        if let Some(GetReceipt { operation, wait }) = request.verb()
            && let Some(job) = self.jobs.find(operation)
        {
            return Ok(self.jobs.follow(job, *wait, &context.ct).await);
        }
        let (progress, mut reported) = mpsc::unbounded_channel();
        let agent = context.client_info().map(|client| client.title.unwrap_or(client.name));
        let handle = JobHandle { cancel: Default::default(), progress };
        let (sessions, is_action) = (self.sessions.clone(), request.row.class.is_action());
        let job = Jobs::start(handle.cancel.clone(), is_action, async move {
            let (shows_picture, keeps_picture) = (request.row.is::<Screenshot>(), !request.files().is_empty());
            match sessions.run(request, agent, &handle).await.unwrap_or_else(Outcome::from) {
                outcome if shows_picture && outcome.is_ok() => ToolResult::with_picture(outcome, keeps_picture),
                outcome => outcome.into(),
            }
        });
        let relay = async {
            let mut count = 0.0;
            while let Some(progress) = reported.recv().await {
                count += 1.0;
                notify(context, count, progress).await;
            }
        };
        Ok(tokio::select! {
            reply = self.jobs.follow(job, true, &context.ct) => reply,
            never = async { relay.await; std::future::pending().await } => never,
        })
    }
}

/// MCP wants a number that only grows, which a command's several stages do not give; so it counts the messages.
async fn notify(context: &RequestContext<RoleServer>, count: f64, progress: Progress) {
    let Some(token) = context.meta.get_progress_token() else { return };
    let message = match progress {
        Progress::Notice(notice) => notice,
        Progress::Step { what, done, total } => format!("{what}: {done} of {total}"),
    };
    let _ = context.peer.notify_progress(ProgressNotificationParam::new(token, count).with_message(message)).await;
}
