//! The `referee` command.

fn main() -> std::process::ExitCode {
    referee::main()
}
