//! Runs a Rust function as a bot, by reading requests from stdin and writing replies to stdout.

use std::io::{self, BufRead, Write};

use super::messages::{Reply, Request};

/// Runs a bot: calls `choose` for each request on stdin, and writes its answer to stdout.
///
/// `choose` returns a [`Square`](crate::othello::Square), or a [`Reply`] with the statistics of its
/// search. It must not print to stdout, so use `eprintln!` for messages.
///
/// This function returns when the input ends, which is how the referee stops a bot.
///
/// # Errors
///
/// Fails if a line of the input is not a request, or if stdin or stdout fails.
pub fn serve<R: Into<Reply>>(choose: impl FnMut(&Request) -> R) -> io::Result<()> {
    answer_requests(io::stdin().lock(), io::stdout(), choose)
}

fn answer_requests<R: Into<Reply>>(
    input: impl BufRead,
    mut output: impl Write,
    mut choose: impl FnMut(&Request) -> R,
) -> io::Result<()> {
    for line in input.lines() {
        let line = line?;
        if !line.trim().is_empty() {
            let reply: Reply = choose(&serde_json::from_str(&line)?).into();
            output.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())?;
            output.flush()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REQUEST: &str = r#"{"protocol":1,"game":7,"size":4,"player":1,"board":[[0,0,0,0],[0,2,1,0],[0,1,2,0],[0,0,0,0]],"legal_moves":["b1","a2","d3","c4"],"history":"","time_ms":1000,"clock":null,"seed":1}"#;

    #[test]
    fn each_request_gets_one_line_with_the_figures_that_json_can_hold() {
        let mut evals = [-2.5, f64::NAN].into_iter();
        let choose = |request: &Request| {
            let reply = Reply::new(request.legal_moves[0]).with_eval(evals.next().unwrap());
            reply.with_nodes(9).with_solved(-8)
        };
        let mut output = Vec::new();
        answer_requests(format!("{REQUEST}\n\n{REQUEST}\r\n").as_bytes(), &mut output, choose)
            .unwrap();
        let expected = [
            r#"{"move":"b1","eval":-2.5,"nodes":9,"solved":-8}"#,
            r#"{"move":"b1","nodes":9,"solved":-8}"#,
        ];
        assert_eq!(String::from_utf8(output).unwrap(), expected.join("\n") + "\n");
    }

    #[test]
    fn a_line_that_is_no_request_is_an_error() {
        let outcome = answer_requests(&b"hello\n"[..], io::sink(), |it| it.legal_moves[0]);
        assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::InvalidData);
    }

    #[test]
    fn reading_a_reply_ignores_its_figures_whatever_they_are() {
        let reply: Reply = serde_json::from_str(r#"{"move":"b1","eval":"good"}"#).unwrap();
        assert_eq!(reply, Reply::new("b1".parse().unwrap()));
    }
}
