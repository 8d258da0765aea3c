//! The live view's requests, made by hand as its page would make them.

use std::io::{Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use url::{Position, Url};

use crate::support::{Session, eventually};

pub struct Viewer(pub Url);

impl Viewer {
    pub fn of(session: &Session, flags: &[&str]) -> Viewer {
        Viewer(session.text(&[&["watch"], flags].concat()).trim().parse().unwrap())
    }

    /// Sends a request with these headers in place of the page's own; an empty one is left out.
    pub fn send(&self, body: &Value, changed: &[(&str, &str)]) -> TcpStream {
        let (url, body) = (&self.0, body.to_string());
        let (origin, bearer) = (url.origin().ascii_serialization(), format!("Bearer {}", url.fragment().unwrap()));
        let own = [
            ("Host", &url[Position::BeforeHost..Position::AfterPort]),
            ("Origin", &origin),
            ("Authorization", &bearer),
        ];
        let headers = own.map(|own| changed.iter().copied().find(|(name, _)| *name == own.0).unwrap_or(own));
        let lines =
            headers.map(|(name, value)| if value.is_empty() { String::new() } else { format!("{name}: {value}\r\n") });
        let mut stream = TcpStream::connect(("127.0.0.1", url.port().unwrap())).unwrap();
        let request =
            format!("POST {} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}", url.path(), lines.concat(), body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub fn ask(&self, body: &Value, changed: &[(&str, &str)]) -> (u16, Value) {
        let mut reply = String::new();
        self.send(body, changed).read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    pub fn poll(&self) -> Value {
        self.ask(&json!({}), &[]).1
    }

    pub fn press(&self, press: Value) -> Value {
        self.ask(&json!({"press": press}), &[]).1
    }

    /// Waits until the first tab's picture has this colour, and returns its pixels.
    #[track_caller]
    pub fn await_colour(&self, colour: u32) -> Vec<u32> {
        eventually(&format!("a picture with {colour:06x}"), || {
            let png = BASE64_URL_SAFE_NO_PAD.decode(self.poll()["sessions"][0]["tabs"][0]["png"].as_str()?).unwrap();
            Some(super::decode(&png).0).filter(|pixels| pixels.contains(&colour))
        })
    }
}
