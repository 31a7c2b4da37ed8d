//! Serves the page and its three routes, on loopback and to that page only.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::Result;
use oxhttp::Server;
use oxhttp::model::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS,
};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::table::{Table, Wish};
use crate::base::error::bad_input;
use crate::othello::{Color, Size, Square};
use crate::ui::pages::assets::assemble;

const LARGEST_BODY: u64 = 1024;
const MOST_CONNECTIONS: usize = 64;
const TEXT: &str = "text/plain; charset=utf-8";
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
                      connect-src 'self'; frame-ancestors 'none'";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewGame {
    size: Size,
    color: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Move {
    square: Square,
}

/// Starts the server's threads, and returns its address.
pub fn listen(port: u16, table: Arc<Table>) -> Result<String> {
    let in_use = |error| {
        bad_input!("cannot listen on port {port}: {error}. Choose another --port, or leave it out.")
    };
    // The server cannot tell which port it was given, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| listener.local_addr())
        .map_err(in_use)?;
    let server = Server::new(move |request| {
        let (status, kind, text) = if is_from_our_page(request, address.port()) {
            route(request, &table)
        } else {
            (StatusCode::FORBIDDEN, TEXT, "only the referee's own page may ask".into())
        };
        let mut response = Response::new(Body::from(text));
        *response.status_mut() = status;
        for (name, value) in [
            (CONTENT_TYPE, kind),
            (CONTENT_SECURITY_POLICY, POLICY),
            (CACHE_CONTROL, "no-store"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ] {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    });
    server
        .bind(address)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(in_use)?;
    Ok(format!("http://{address}/"))
}

/// Another site can make a browser send requests here, but cannot choose their Host and Origin.
fn is_from_our_page(request: &Request<Body>, port: u16) -> bool {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(HOST).filter(|host| {
        ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"))
    });
    host.is_some_and(|host| header(ORIGIN).is_none_or(|origin| origin == format!("http://{host}")))
}

fn route(request: &mut Request<Body>, table: &Table) -> (StatusCode, &'static str, String) {
    let done = match (request.method(), request.uri().path()) {
        (&Method::GET, "/") => {
            let page = assemble(
                include_str!("page/play.html"),
                include_str!("page/play.css"),
                &[include_str!("page/play.js")],
            );
            return (StatusCode::OK, "text/html; charset=utf-8", page);
        }
        (&Method::GET, "/state") => {
            let seen =
                request.uri().query().and_then(|query| query.strip_prefix("seen=")?.parse().ok());
            return (
                StatusCode::OK,
                "application/json",
                serde_json::json!(table.view_after(seen)).to_string(),
            );
        }
        (&Method::POST, "/new") => body(request).and_then(|NewGame { size, color }| {
            let color = Color::BOTH
                .into_iter()
                .find(|side| side.lower_case() == color)
                .ok_or("color is black or white")?;
            table.ask_for_game(Wish { size, color })
        }),
        (&Method::POST, "/move") => {
            body(request).and_then(|Move { square }| table.offer_move(square))
        }
        _ => return (StatusCode::NOT_FOUND, TEXT, "no such page".into()),
    };
    // A refused move is an ordinary part of play, not a failed request.
    (StatusCode::OK, "application/json", serde_json::json!({ "refused": done.err() }).to_string())
}

fn body<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, String> {
    serde_json::from_reader(request.body_mut().take(LARGEST_BODY))
        .map_err(|error| error.to_string())
}
