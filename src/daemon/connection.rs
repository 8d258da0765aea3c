//! The daemon's side of one command's connection.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::caller::Environment;
use crate::error::{Code, Result};
use crate::ipc::{Hello, Lines, MAX_REQUEST_BYTES, PROTOCOL, Peer, Stream, ToClient, ToDaemon, attend};
use crate::remote::Remote;
use crate::verbs::Request;

/// How long a client may take to send its request.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

/// Returns the connection, so that the daemon decides when the caller is hung up on.
pub async fn serve(stream: Stream, remote: Arc<Remote>) -> Lines {
    let mut lines = Lines::new(stream, MAX_REQUEST_BYTES);
    match read_request(&mut lines).await {
        Ok(Some((request, environment))) => {
            let cancel = CancellationToken::new();
            attend(&mut lines, environment, &cancel, |caller| remote.run(request, caller, cancel.clone())).await;
        }
        Ok(None) => {}
        Err(error) => drop(lines.send(&ToClient::Done(Box::new(error.into()))).await),
    }
    lines
}

async fn read_request(lines: &mut Lines) -> Result<Option<(Request, Environment)>> {
    lines.send(&ToClient::Hello(Hello::of_this_process())).await?;
    match tokio::time::timeout(CLIENT_TIMEOUT, lines.receive()).await.unwrap_or(Ok(None))? {
        Some(ToDaemon::Run { protocol: PROTOCOL, request, environment }) => Ok(Some((request.decode()?, environment))),
        Some(_) => Err(Code::VersionSkew.because(format!("the daemon speaks protocol {PROTOCOL}"))),
        None => Ok(None),
    }
}

impl Peer for Lines {
    const LEAVING_CANCELS: bool = true;

    async fn tell(&mut self, message: ToClient) -> bool {
        self.send(&message).await.is_ok()
    }

    async fn listen(&mut self) -> Option<ToDaemon> {
        self.receive().await.ok()?
    }
}
