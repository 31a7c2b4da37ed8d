//! Refuses to compare a bot with a git revision if the bot's build has ignored the change.
//!
//! Many Makefiles do not list the headers, so `make` does nothing after a header is edited. The old
//! program would then play, and the change would seem to make no difference.

use std::path::Path;

use anyhow::Result;

use crate::base::error::refuse;
use crate::base::text::escape_control_characters;
use crate::bots::Bot;
use crate::bots::files::names::format_path_for_files_setting;
use crate::bots::files::program_copy::find_built_program_to_copy;
use crate::bots::language::is_c_header_file;

/// Fails if `bot` has just been built in the work tree, and its program is still older than a C or
/// C++ header that differs from a revision among `all_bots`.
pub fn refuse_stale_build(bot: &Bot, all_bots: &[Bot]) -> Result<()> {
    let Some(recipe) = bot.recipe().filter(|it| it.snapshot.is_none()) else { return Ok(()) };
    let Some((_, program)) = find_built_program_to_copy(recipe, false) else { return Ok(()) };
    let date = |file: &Path| file.metadata().and_then(|about| about.modified()).ok();
    let Some(built) = date(&program) else { return Ok(()) };
    let built_alike = all_bots.iter().filter_map(Bot::recipe).filter(|it| it.build == recipe.build);
    for revision in built_alike.filter_map(|it| it.revision()) {
        if !program.starts_with(&revision.repository) {
            continue;
        }
        let changed = revision.changed_files()?;
        if let Some(header) =
            changed.iter().find(|it| is_c_header_file(it) && date(it) > Some(built))
        {
            let [header, program] = [header, &program].map(|file| {
                escape_control_characters(&format_path_for_files_setting(recipe, file))
            });
            refuse!(
                "the build of {} did not compile your change to {header}: the program {program} is \
                 still older than that file. List the headers in your Makefile, or use `make -B` \
                 as the bot's `build`, which compiles everything. If the program does not use \
                 {header}, delete {program}, so that it is built again.",
                bot.name
            );
        }
    }
    Ok(())
}
