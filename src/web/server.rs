//! Serves a page on loopback, and answers that page only.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::http::{Deadline, HttpRequest, Response, read_request};
use crate::base::error::bad_input;

const MOST_CONNECTIONS: usize = 64;
/// For a request to arrive, and for each part of a response to be taken.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const OWN_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Starts the server's thread, and returns its address and its port. Port 0 takes any free one.
pub fn listen(
    port: u16,
    route: impl Fn(&HttpRequest) -> Result<Response> + Send + Sync + 'static,
) -> Result<(String, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        bad_input!("cannot listen on port {port}: {error}. Choose another --port, or leave it out.")
    })?;
    let socket = listener.local_addr()?;
    let route = Arc::new(route);
    thread::spawn(move || {
        for stream in listener.incoming() {
            // Each connection's thread holds a reference. Those that must wait do so in the backlog.
            while Arc::strong_count(&route) > MOST_CONNECTIONS {
                thread::sleep(Duration::from_millis(20));
            }
            let route = route.clone();
            // A connection that fails concerns only its client.
            _ = stream
                .and_then(|stream| thread::Builder::new().spawn(move || answer(&stream, &*route)));
        }
    });
    Ok((format!("http://{socket}/"), socket.port()))
}

fn answer(
    stream: &TcpStream,
    route: &impl Fn(&HttpRequest) -> Result<Response>,
) -> std::io::Result<()> {
    let response = match read_request(Deadline(stream, Instant::now() + TIME_LIMIT)) {
        Ok(request) if is_from_our_page(&request) => route(&request)
            .unwrap_or_else(|error| Response::failure("500 Internal Server Error", error)),
        Ok(_) => Response::failure("403 Forbidden", "only the referee's own page may ask"),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Response::failure("400 Bad Request", error)
        }
        // Browsers open connections ahead of need, and would take an answer for the next page's.
        Err(error) => return Err(error),
    };
    stream.set_write_timeout(Some(TIME_LIMIT))?;
    response.write_to(stream)
}

/// Another site can make a browser send requests here, but cannot choose their Host and Origin.
/// Any port will do in the Host, since a tunnel changes it; the Origin must then have the same one.
fn is_from_our_page(request: &HttpRequest) -> bool {
    let Some(host) = &request.host else { return false };
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    OWN_NAMES.contains(&name)
        && request.origin.as_ref().is_none_or(|origin| *origin == format!("http://{host}"))
}
