//! For unit tests: a BiDi socket that accepts every command.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// Returns its address, for `--endpoint`. A tab that it is asked about is at the address that its id spells.
pub async fn listen() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("ws://{}/session/1", listener.local_addr().unwrap());
    tokio::spawn(answer(listener));
    address
}

/// Each reply has every field that any reply needs.
async fn answer(listener: TcpListener) {
    let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
    while let Some(Ok(message)) = socket.next().await {
        let Ok(request) = serde_json::from_slice::<Value>(&message.into_data()) else { return };
        let tab = request["params"]["root"].as_str().unwrap_or("about:blank");
        let result = json!({
            "subscription": "", "script": "", "collector": "", "intercept": "", "cookies": [],
            "context": format!("about:blank#{}", request["id"]), "contexts": [{"context": tab, "url": tab}],
            "realm": "", "result": {"type": "null"},
        });
        socket.send(json!({"id": request["id"], "result": result}).to_string().into()).await.unwrap();
    }
}
