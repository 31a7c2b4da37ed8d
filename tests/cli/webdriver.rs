//! Just enough WebDriver to click through a page in headless Chromium or Firefox.

use std::time::Duration;

use oxhttp::Client;
use oxhttp::model::{Body, Request};
use serde_json::{Value, json};

use crate::lab::{Lab, Running, wait_until};

pub const LEFT: &str = "\u{e012}";
pub const UP: &str = "\u{e013}";
pub const RIGHT: &str = "\u{e014}";
pub const HOME: &str = "\u{e011}";
pub const END: &str = "\u{e010}";
pub const ENTER: &str = "\u{e007}";
pub const TAB: &str = "\u{e004}";
pub const SHIFT: &str = "\u{e008}";
pub const ESCAPE: &str = "\u{e00c}";

const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --force-prefers-reduced-motion --window-size=1200,900";

pub struct Browser {
    session: String,
    is_chromium: bool,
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
    pub fn chromium(lab: &Lab) -> Browser {
        let mut flags: Vec<&str> = CHROMIUM_FLAGS.split_whitespace().collect();
        flags.extend(crate::lab::is_root().then_some("--no-sandbox"));
        let wanted = json!({
            "goog:chromeOptions": { "args": flags },
            "goog:loggingPrefs": { "browser": "ALL" },
        });
        Browser::start(lab, &["chromedriver", "--port=0"], "started successfully on port ", wanted)
    }

    pub fn firefox(lab: &Lab) -> Browser {
        // The driver switches off updates, telemetry and the rest of Firefox's own traffic.
        let prefs = json!({
            "ui.prefersReducedMotion": 1,
            "network.captive-portal-service.enabled": false,
            "network.connectivity-service.enabled": false,
            "dom.push.connection.enabled": false,
        });
        let wanted = json!({ "moz:firefoxOptions": { "args": ["-headless"], "prefs": prefs } });
        Browser::start(lab, &["geckodriver", "--port=0"], "Listening on 127.0.0.1:", wanted)
    }

    fn start(lab: &Lab, command: &[&str], before_port: &str, wanted: Value) -> Browser {
        let mut program = lab.program(command[0]);
        program.args(&command[1..]).stderr(std::process::Stdio::null());
        let mut driver = Running(Some(program.spawn().expect(command[0])));
        let port = driver.read_past(before_port);
        let sessions = format!("http://127.0.0.1:{}/session", port.trim_end_matches('.'));
        let created =
            call("POST", &sessions, &json!({ "capabilities": { "alwaysMatch": wanted } }));
        let id = created["sessionId"].as_str().unwrap_or_else(|| panic!("{created}"));
        Browser {
            session: format!("{sessions}/{id}"),
            is_chromium: command[0] == "chromedriver",
            _driver: driver,
        }
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let answer = call("POST", &format!("{}/{path}", self.session), &body);
        assert!(answer.get("error").is_none(), "{path} {body}: {answer}");
        answer
    }

    /// Loads the page afresh, even if only the part after `#` differs.
    pub fn open(&self, address: &str) {
        for url in ["about:blank", address] {
            self.post("url", json!({ "url": url }));
        }
    }

    /// `back`, `forward` or `refresh`.
    pub fn navigate(&self, how: &str) {
        self.post(how, json!({}));
    }

    /// Opens another window, goes to it, and returns the one that was left.
    pub fn open_window(&self, address: &str) -> Value {
        let left = call("GET", &format!("{}/window", self.session), &json!({}));
        self.switch_to(&self.post("window/new", json!({ "type": "window" }))["handle"]);
        self.open(address);
        left
    }

    /// Closes the current window, and goes back to the one that `open_window` returned.
    pub fn close_window(&self, left: &Value) {
        call("DELETE", &format!("{}/window", self.session), &json!({}));
        self.switch_to(left);
    }

    fn switch_to(&self, window: &Value) {
        self.post("window", json!({ "handle": window }));
    }

    /// Lays the page out with its styles for `medium`, such as `print`, in any browser.
    pub fn apply_styles_for(&self, medium: &str) {
        self.evaluate(&format!(
            "[...document.styleSheets[0].cssRules].filter((rule) => rule.media?.mediaText.includes({medium:?})) \
             .forEach((rule) => (rule.media.mediaText = 'all'))"
        ));
    }

    /// Chromium only.
    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    /// Chromium only. Sets the medium, and whether the person has asked for less motion.
    pub fn emulate(&self, medium: &str, motion: &str) {
        let features = json!([{ "name": "prefers-reduced-motion", "value": motion }]);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "media": medium, "features": features }),
        );
    }

    /// Chromium only.
    pub fn force_colours(&self, is_on: bool) {
        let value = if is_on { "active" } else { "none" };
        let features = json!([{ "name": "forced-colors", "value": value }, { "name": "prefers-reduced-motion", "value": "reduce" }]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// Answers the page's question with `accept` or `dismiss`.
    #[track_caller]
    pub fn answer(&self, how: &str) {
        self.post(&format!("alert/{how}"), json!({}));
    }

    fn devtools(&self, command: &str, parameters: Value) {
        self.post("goog/cdp/execute", json!({ "cmd": command, "params": parameters }));
    }

    /// In the expression, `all(selector)` gives an array of elements.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        let all = "const all = (selector) => [...document.querySelectorAll(selector)]";
        let script = format!("{all}; return {expression}");
        self.post("execute/sync", json!({ "script": script, "args": [] }))
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.evaluate(&format!("all({selector:?}).length")).as_u64().unwrap()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!("all({selector:?}).map((one) => one.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// Whether there is a match, and every match is drawn and wholly inside the window.
    pub fn is_in_view(&self, selector: &str) -> bool {
        let fits = "(box) => box.width > 0 && Math.min(box.top, box.left) >= 0 \
                    && box.bottom <= innerHeight && box.right <= innerWidth";
        let boxes = format!("all({selector:?}).map((one) => one.getBoundingClientRect())");
        self.count(selector) > 0 && self.evaluate(&format!("{boxes}.every({fits})")) == true
    }

    /// Asks seldom, since each question costs the browser far more than it does us.
    #[track_caller]
    pub fn wait_until(&self, event: &str, mut has_happened: impl FnMut() -> bool) {
        wait_until(event, || {
            has_happened() || {
                std::thread::sleep(Duration::from_millis(40));
                false
            }
        });
    }

    #[track_caller]
    pub fn await_text(&self, selector: &str, part: &str) {
        self.wait_until(&format!("{selector} shows {part}"), || self.text(selector).contains(part));
    }

    #[track_caller]
    fn find(&self, selector: &str) -> Value {
        self.post("element", json!({ "using": "css selector", "value": selector }))
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        let found = self.find(selector);
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("element/{id}/click"), json!({}));
    }

    #[track_caller]
    pub fn double_click(&self, selector: &str) {
        let to = json!({ "type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0 });
        let [down, up] =
            ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        let actions = json!([to, down, up, down, up]);
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": actions });
        self.post("actions", json!({ "actions": [mouse] }));
    }

    pub fn press(&self, keys: &str) {
        let strokes: Vec<Value> = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })))
            .collect();
        let keyboard = json!({ "type": "key", "id": "keys", "actions": strokes });
        self.post("actions", json!({ "actions": [keyboard] }));
    }

    /// Failed connections aside: some tests stop the server. Firefox's driver gives no console.
    #[track_caller]
    pub fn expect_silent_console(&self) {
        if self.is_chromium {
            let log = self.post("se/log", json!({ "type": "browser" }));
            let mut entries = log.as_array().unwrap().iter();
            assert_eq!(entries.find(|entry| !entry.to_string().contains("net::ERR_")), None);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        call("DELETE", &self.session, &json!({}));
    }
}
