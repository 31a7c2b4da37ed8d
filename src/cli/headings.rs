//! Gathers the options that only some users need under headings of their own, at the end of
//! `--help`.

use clap::Command;

/// The extra headings of `--help`, each with the flags that it lists. Any other flag stays under
/// the heading of the struct that declares it.
const FLAGS_BY_HELP_HEADING: [(&str, &[&str]); 5] = [
    ("Testing an engine", &["sprt", "alpha", "beta", "sprt-model", "record-moves", "send-clock"]),
    ("Python functions", &["function", "form", "definitions-only", "handout", "batch"]),
    ("Classes", &["anonymize", "keep-going", "sandbox", "no-sandbox", "sandbox-read", "driver"]),
    ("Events", &["swiss", "knockout", "seeding"]),
    ("Several machines", &["shard"]),
];

/// Returns `command` with its options, and those of its subcommands, moved under the extra headings
/// of `--help`.
pub fn with_help_headings(mut command: Command) -> Command {
    for (heading, flags) in FLAGS_BY_HELP_HEADING {
        for &flag in flags {
            let found = command.get_arguments().find(|option| option.get_long() == Some(flag));
            if let Some(id) = found.map(|option| option.get_id().clone()) {
                // `mut_arg` also moves the option to the end of the list, so the headings appear in
                // the order of this loop.
                command = command.mut_arg(id, |option| option.help_heading(heading));
            }
        }
    }
    command.mut_subcommands(with_help_headings)
}
