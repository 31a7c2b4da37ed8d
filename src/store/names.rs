//! What the files of a run folder are called.

pub const RUN_JSON: &str = "run.json";

pub const GAMES: &str = "games.csv";

pub const TABLES_LOCK: &str = ".tables-lock";

pub const FORFEITS: &str = "forfeits";

pub const LOGS: &str = "logs";

pub const FORFEITS_DATA: &str = ".forfeits";

/// The first line of `games.csv`.
pub const HEADER: &str = "game,round,black,white,result,winner,ending,black_discs,white_discs,opening,moves,\
                          black_moves,white_moves,black_ms,white_ms,black_max_ms,white_max_ms,detail,\
                          black_id,white_id,seed_key,starved,run";
