//! Reads one HTTP request from a connection and writes its response. `httparse` does the parsing.
//!
//! This code is written by hand because no HTTP server crate fits. The large crates need an async
//! runtime. The small crate `oxhttp` has three problems. It refuses headers over 8 KiB, but a
//! browser sends the cookies of every site on this machine. It answers an idle connection with an
//! error, which the browser may show as its next page. And it cannot say which free port it took.
//! Any replacement must pass the tests in `tests/cli/play.rs`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use httparse::Status;

use crate::report::html::CONTENT_SECURITY_POLICY;

/// The most bytes that a request may have. The limit is high because a browser sends the cookies of
/// every site on this machine, whatever its port.
const MAX_REQUEST_BYTES: u64 = 1 << 20;
const MAX_HEADERS: usize = 200;
const MAX_BODY_BYTES: u64 = 1024;

/// The parts of an HTTP request that the server uses.
pub struct HttpRequest {
    pub method: String,
    pub path: String,
    query: String,
    pub host: Option<String>,
    pub origin: Option<String>,
    pub body: Vec<u8>,
}

impl HttpRequest {
    /// Returns the query parameter `seen`, which is the version of the data that the page already
    /// has.
    pub fn last_seen_data_version(&self) -> Option<u64> {
        self.numeric_query_parameter("seen")
    }

    /// Returns the value of the query parameter `key`, if it is a whole number.
    pub fn numeric_query_parameter(&self, key: &str) -> Option<u64> {
        let mut pairs = self.query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| *name == key)?.1.parse().ok()
    }
}

/// An HTTP response: its status, content type and body.
pub struct Response {
    status: &'static str,
    content_type: &'static str,
    body: String,
}

impl Response {
    pub fn html(body: String) -> Response {
        Response { status: "200 OK", content_type: "text/html", body }
    }

    pub fn json(body: String) -> Response {
        Response { status: "200 OK", content_type: "application/json", body }
    }

    pub fn failure(status: &'static str, why: impl ToString) -> Response {
        Response { status, content_type: "text/plain", body: why.to_string() }
    }

    pub fn not_found() -> Response {
        Response::failure("404 Not Found", "no such page")
    }

    pub fn write_to(&self, mut stream: &TcpStream) -> io::Result<()> {
        let Response { status, content_type, body } = self;
        let head = format!(
            "HTTP/1.1 {status}\r\n\
             content-type: {content_type}; charset=utf-8\r\n\
             content-length: {}\r\n\
             content-security-policy: {CONTENT_SECURITY_POLICY}; frame-ancestors 'none'\r\n\
             cache-control: no-store\r\n\
             x-content-type-options: nosniff\r\n\
             connection: close\r\n\r\n",
            body.len()
        );
        stream.write_all((head + body).as_bytes())
    }
}

/// A reader of a TCP stream that fails once a deadline has passed, even if the client keeps sending
/// bytes slowly.
pub struct DeadlineReader<'a>(pub &'a TcpStream, pub Instant);

impl Read for DeadlineReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.0.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        self.0.read(buffer)
    }
}

/// Reads and parses one HTTP request. A malformed or oversized request gives an `InvalidData`
/// error.
pub fn read_request(source: impl Read) -> io::Result<HttpRequest> {
    let mut source = BufReader::new(source.take(MAX_REQUEST_BYTES));
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if source.read_until(b'\n', &mut head)? == 0 {
            return Err(invalid_data_error(
                "the browser's request to the referee ended early, or is over the limit of 1 MiB. \
                 Reload the page",
            ));
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(invalid_data_error)?;
    let header = |name: &str| {
        let found = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(found.value).into_owned())
    };
    let mut body = Vec::new();
    if header("transfer-encoding").is_some() {
        read_chunks(&mut source, &mut body)?;
    } else if let Some(length) = header("content-length") {
        read_body_bytes(&mut source, length.parse().map_err(invalid_data_error)?, &mut body)?;
    }
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(HttpRequest {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        host: header("host"),
        origin: header("origin"),
        body,
    })
}

/// Reads a request body that is sent in chunked transfer encoding, and appends it to `body`.
fn read_chunks(source: &mut impl BufRead, body: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        source.read_until(b'\n', &mut line)?;
        let Ok(Status::Complete((_, length))) = httparse::parse_chunk_size(&line) else {
            return Err(invalid_data_error(
                "the browser's request to the referee is damaged: one part does not state its \
                 length. Reload the page",
            ));
        };
        read_body_bytes(source, length, body)?;
        source.skip_until(b'\n')?;
        if length == 0 {
            return Ok(());
        }
    }
}

/// Appends the next `length` bytes to `body`, or fails if the body would exceed its size limit.
fn read_body_bytes(source: &mut impl Read, length: u64, body: &mut Vec<u8>) -> io::Result<()> {
    if length > MAX_BODY_BYTES - body.len() as u64 {
        return Err(invalid_data_error(
            "the browser sent the referee over 1 KiB of data, the limit for one request. Reload \
             the page",
        ));
    }
    let start = body.len();
    body.resize(start + length as usize, 0);
    source.read_exact(&mut body[start..])
}

fn invalid_data_error(why: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(64))]

        #[test]
        fn a_body_is_the_same_whole_or_in_chunks(chunks in prop::collection::vec("[ -~\n]{1,40}", 0..6)) {
            let body = chunks.concat();
            let whole = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            let parts: String = chunks.iter().map(|chunk| format!("{:x}\r\n{chunk}\r\n", chunk.len())).collect();
            for rest in [whole, format!("Transfer-Encoding: chunked\r\n\r\n{parts}0\r\n\r\n")] {
                let request = read_request(format!("POST /move?seen=7 HTTP/1.1\r\n{rest}").as_bytes()).unwrap();
                prop_assert_eq!((request.last_seen_data_version(), &*request.path, &*request.body), (Some(7), "/move", body.as_bytes()));
            }
        }

        #[test]
        fn a_damaged_request_is_read_or_called_invalid(place in 0..60usize, byte: u8, length in 0..80usize) {
            let mut bytes = b"POST /new HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n".to_vec();
            bytes[place] = byte;
            bytes.truncate(length);
            prop_assert!(read_request(&*bytes).err().is_none_or(|error| error.kind() == io::ErrorKind::InvalidData));
        }
    }

    #[test]
    fn the_limits_are_named() {
        let refusal = |text: String| read_request(text.as_bytes()).err().unwrap().to_string();
        let cookies = "c".repeat(1 << 20);
        assert!(refusal(format!("GET / HTTP/1.1\r\nCookie: {cookies}\r\n\r\n")).contains("1 MiB"));
        assert!(
            refusal("POST / HTTP/1.1\r\nContent-Length: 1025\r\n\r\n".into()).contains("1 KiB")
        );
    }
}
