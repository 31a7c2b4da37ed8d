//! Just enough WebDriver to click through a page in headless Chromium.

use oxhttp::Client;
use oxhttp::model::{Body, Request};
use serde_json::{Value, json};

use crate::lab::{Lab, Running, wait_until};

pub const LEFT: &str = "\u{e012}";
pub const RIGHT: &str = "\u{e014}";
pub const END: &str = "\u{e010}";
pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";

pub struct Browser {
    session: String,
    _driver: Running,
}

fn call(method: &str, address: &str, body: &Value) -> Value {
    let request =
        Request::builder().method(method).uri(address).body(Body::from(body.to_string())).unwrap();
    let mut answer: Value =
        serde_json::from_reader(Client::new().request(request).unwrap().into_body()).unwrap();
    answer["value"].take()
}

impl Browser {
    pub fn open(lab: &Lab, address: &str) -> Browser {
        let mut driver = Running(Some(
            lab.program("chromedriver")
                .arg("--port=0")
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap(),
        ));
        let port = driver.read_past("started successfully on port ");
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
        ];
        flags.extend([
            "--disable-component-update",
            "--disable-sync",
            "--force-prefers-reduced-motion",
            "--window-size=1200,900",
        ]);
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "ALL" } });
        let sessions = format!("http://127.0.0.1:{}/session", port.trim_end_matches('.'));
        let created =
            call("POST", &sessions, &json!({ "capabilities": { "alwaysMatch": wanted } }));
        let id = created["sessionId"].as_str().unwrap_or_else(|| panic!("{created}"));
        let browser = Browser { session: format!("{sessions}/{id}"), _driver: driver };
        browser.go_to(address);
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let answer = call("POST", &format!("{}/{path}", self.session), &body);
        assert!(answer.get("error").is_none(), "{path} {body}: {answer}");
        answer
    }

    pub fn go_to(&self, address: &str) {
        self.post("url", json!({ "url": address }));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.evaluate(&format!("document.querySelectorAll({selector:?}).length")).as_u64().unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.evaluate(&format!("document.querySelector({selector:?}).textContent"))
            .as_str()
            .unwrap()
            .to_owned()
    }

    #[track_caller]
    pub fn await_text(&self, selector: &str, part: &str) {
        wait_until(&format!("{selector} shows {part}"), || self.text(selector).contains(part));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        let found = self.post("element", json!({ "using": "css selector", "value": selector }));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("element/{id}/click"), json!({}));
    }

    pub fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.post("actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>() }] }));
    }

    #[track_caller]
    pub fn expect_silent_console(&self) {
        assert_eq!(self.post("se/log", json!({ "type": "browser" })), json!([]));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        call("DELETE", &self.session, &json!({}));
    }
}
