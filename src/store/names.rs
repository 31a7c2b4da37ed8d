//! Names the files and subfolders of a run folder.

pub const MANIFEST_FILE: &str = "run.json";

pub const GAMES_FILE: &str = "games.csv";

/// The file that is locked while derived files, such as the standings, are being written.
pub const REPORT_LOCK_FILE: &str = ".tables-lock";

/// The subfolder with a text file for each forfeit, which explains the forfeit to a person.
pub const FORFEITS_FOLDER: &str = "forfeits";

/// The subfolder with each bot's stderr output.
pub const LOGS_FOLDER: &str = "logs";

/// The subfolder with the explanation of each forfeit as JSON, which the HTML report reads.
pub const FORFEITS_JSON_FOLDER: &str = ".forfeits";

/// The first line of `games.csv`.
pub const GAMES_HEADER: &str = "game,round,black,white,result,winner,ending,black_discs,white_discs,opening,moves,\
                          black_moves,white_moves,black_ms,white_ms,black_max_ms,white_max_ms,detail,\
                          black_id,white_id,seed_key,starved,run";
