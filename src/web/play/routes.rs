//! Answers the HTTP requests of the page of `referee play --web`.

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::shared_game::{NewGameSettings, RequestError, SharedGame};
use crate::othello::{Color, Size, Square};
use crate::report::html::PageTemplate;
use crate::web::http::{HttpRequest, Response};

const PLAY_PAGE_TEMPLATE: PageTemplate = PageTemplate {
    body: include_str!("play.html"),
    styles: &[include_str!("play.css")],
    script: include_str!("play.js"),
};

/// The body of a `POST /new` request, which asks for a new game.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewGameRequest {
    size: Size,
    color: String,
    /// The index of the chosen opponent in the list `opponents` that the page was sent.
    #[serde(default)]
    opponent: usize,
}

/// The body of a `POST /move` request, which plays a move.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MoveRequest {
    square: Square,
}

/// Returns the response to one request from the page.
pub fn handle_request(request: &HttpRequest, shared_game: &SharedGame) -> Result<Response> {
    let done = match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/") => return Ok(Response::html(PLAY_PAGE_TEMPLATE.render(&())?)),
        ("GET", "/state") => {
            return Ok(Response::json(serde_json::to_string(
                &shared_game.await_page_state_change(request.last_seen_data_version()),
            )?));
        }
        ("POST", "/new") => {
            parse_json_body(request).and_then(|NewGameRequest { size, color, opponent }| {
                let color = Color::BOTH.into_iter().find(|side| side.lowercase_name() == color);
                let color = color.ok_or(RequestError::UnknownColor)?;
                shared_game.request_new_game(NewGameSettings { size, color, opponent })
            })
        }
        ("POST", "/move") => parse_json_body(request)
            .and_then(|MoveRequest { square }| shared_game.submit_move(square)),
        ("POST", "/hint") => shared_game.give_hint(),
        _ => return Ok(Response::not_found()),
    };
    // A refused move is an ordinary part of play, so its response still has the status 200.
    Ok(Response::json(json!({ "refused": done.err().map(|why| why.to_string()) }).to_string()))
}

fn parse_json_body<T: DeserializeOwned>(request: &HttpRequest) -> Result<T, RequestError> {
    Ok(serde_json::from_slice(&request.body)?)
}
