//! The JSON API of a real application that a test has started.

use serde_json::Value;

pub struct Api {
    pub root: String,
    pub authorization: String,
}

impl Api {
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let request = agent().get(format!("{}/{path}", self.root)).header("Authorization", &self.authorization);
        serde_json::from_reader(request.call().unwrap().into_body().into_reader()).unwrap()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) {
        let request = agent().post(format!("{}/{path}", self.root)).header("Authorization", &self.authorization);
        request.content_type("application/json").send(body.to_string()).unwrap();
    }
}

/// It ignores the machine's proxy.
fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}
