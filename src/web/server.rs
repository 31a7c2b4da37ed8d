//! Runs a small HTTP server on the loopback address, which rejects requests from other websites.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::http::{DeadlineReader, HttpRequest, Response, read_request};
use crate::base::error::bad_input;

const MAX_CONNECTIONS: usize = 64;
/// How long a client may take to send its request, and to accept each part of the response.
const CLIENT_IO_TIMEOUT: Duration = Duration::from_secs(5);
/// The host names by which a browser on this machine reaches the server.
const LOCAL_HOST_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Starts the server on a new thread, and returns its URL and its port. `route` answers each
/// request. If `port` is 0, any free port is used.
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
            // The server waits here while too many connections are open, and new connections queue
            // in the operating system meanwhile. Each connection's thread holds a clone of `route`,
            // so the reference count of `route` tells how many are open.
            while Arc::strong_count(&route) > MAX_CONNECTIONS {
                thread::sleep(Duration::from_millis(20));
            }
            let route = route.clone();
            // An error on one connection affects only its client, so the server ignores it.
            _ = stream.and_then(|stream| {
                thread::Builder::new().spawn(move || handle_connection(&stream, &*route))
            });
        }
    });
    Ok((format!("http://{socket}/"), socket.port()))
}

/// Reads one request from `stream`, and writes the response.
fn handle_connection(
    stream: &TcpStream,
    route: &impl Fn(&HttpRequest) -> Result<Response>,
) -> std::io::Result<()> {
    let response = match read_request(DeadlineReader(stream, Instant::now() + CLIENT_IO_TIMEOUT)) {
        Ok(request) if is_local_same_origin_request(&request) => route(&request)
            .unwrap_or_else(|error| Response::failure("500 Internal Server Error", error)),
        Ok(_) => Response::failure(
            "403 Forbidden",
            "this server only accepts requests from the referee's own page. Open the address \
             that the referee printed in the terminal",
        ),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Response::failure("400 Bad Request", error)
        }
        // A connection on which no request arrived is closed without a response. Browsers open
        // connections before they need them, and would mistake an error response for the answer to
        // their next request.
        Err(error) => return Err(error),
    };
    stream.set_write_timeout(Some(CLIENT_IO_TIMEOUT))?;
    response.write_to(stream)
}

/// Returns whether the request's Host is this machine and its Origin, if any, is the same host.
///
/// Another website can make a browser send requests here, but cannot choose those two headers. The
/// Host may have any port, since an SSH tunnel changes it, but the Origin must have the same port.
fn is_local_same_origin_request(request: &HttpRequest) -> bool {
    let Some(host) = &request.host else { return false };
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    LOCAL_HOST_NAMES.contains(&name)
        && request.origin.as_ref().is_none_or(|origin| *origin == format!("http://{host}"))
}
