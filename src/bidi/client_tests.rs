//! Faults that a real browser cannot be made to show.

use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use super::*;

#[derive(Serialize)]
struct Echo {
    text: &'static str,
}

#[derive(Debug, Deserialize)]
struct Echoed {
    text: String,
}

crate::bidi::command!(Echo, "test.echo" => Echoed);

/// A peer that reads `count` requests, sends what `answer` makes of them, and then stays silent.
async fn peer(count: usize, answer: fn(Vec<Value>) -> Vec<Message>) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
        let parse = |message: Result<Message, _>| serde_json::from_str(message.unwrap().to_text().unwrap()).unwrap();
        let requests = (&mut socket).take(count).map(parse).collect().await;
        for message in answer(requests) {
            socket.send(message).await.unwrap();
        }
        while socket.next().await.is_some() {}
    });
    Client::new(open_socket(&url).await.unwrap(), Plain)
}

async fn failure(answer: fn(Vec<Value>) -> Vec<Message>) -> Code {
    peer(1, answer).await.send(&Echo { text: "" }).await.unwrap_err().code
}

#[tokio::test]
async fn replies_in_any_order_find_their_requests() {
    let client = peer(2, |requests| {
        let echo = |request: &Value| json!({"type": "success", "id": request["id"], "result": request["params"]});
        requests.iter().rev().map(|request| Message::text(echo(request).to_string())).collect()
    })
    .await;
    let (first, second) = tokio::join!(client.send(&Echo { text: "first" }), client.send(&Echo { text: "second" }));
    assert_eq!((first.unwrap().text, second.unwrap().text), ("first".into(), "second".into()));
}

#[tokio::test]
async fn half_a_surrogate_pair_becomes_the_replacement_character() {
    let client = peer(1, |_| vec![r#"{"type":"success","id":1,"result":{"text":"Flag \ud83c"}}"#.into()]).await;
    assert_eq!(client.send(&Echo { text: "" }).await.unwrap().text, "Flag \u{fffd}");
}

#[tokio::test]
async fn a_frame_that_does_not_decode_fails_its_request() {
    assert_eq!(failure(|_| vec![r#"{"id":1,"result":{"text":7}}"#.into()]).await, Code::ProtocolError);
    assert_eq!(failure(|_| vec![r#"{"id":1,"result":{"te"#.into()]).await, Code::ProtocolError);
    assert_eq!(failure(|_| vec![r#"{"type":"error","id":null,"error":"x"}"#.into()]).await, Code::ProtocolError);
    assert_eq!(failure(|_| vec![Message::binary(vec![0xff])]).await, Code::ProtocolError);
    let deep = |_| vec![format!(r#"{{"id":1,"result":{}{}}}"#, "[".repeat(9000), "]".repeat(9000)).into()];
    assert_eq!(failure(deep).await, Code::ProtocolError);
}

#[tokio::test]
async fn an_unknown_event_disturbs_no_request() {
    let frames = |_| vec![r#"{"method":"new.thing","params":{}}"#.into(), r#"{"id":1,"result":{"text":"a"}}"#.into()];
    assert_eq!(peer(1, frames).await.send(&Echo { text: "" }).await.unwrap().text, "a");
}

#[tokio::test]
async fn the_error_gives_the_code_with_which_the_socket_was_closed() {
    let client = peer(1, |_| vec![Message::Close(Some(CloseFrame { code: 1002.into(), reason: "".into() }))]).await;
    let error = client.send(&Echo { text: "" }).await.unwrap_err();
    assert_eq!(error.message, "the browser is gone (it closed the connection, code 1002)");
}

#[tokio::test]
async fn a_closed_socket_fails_waiting_and_later_requests() {
    let client = peer(1, |_| vec![Message::Close(None)]).await;
    for _ in 0..2 {
        assert_eq!(client.send(&Echo { text: "" }).await.unwrap_err().code, Code::BrowserGone);
    }
}
