//! What a bot looks for, and its copy lacks, is added or stops the run. It is never silently missing.

use crate::lab::{Lab, PROJECT, column};
use crate::opened_files::{QUICK, enter, lazy_bot, stored_text, without_seccomp};
use crate::versions::shell_bot;

const COMMIT: &str =
    "git init -q; git add -A; git -c user.name=t -c user.email=t@example.org commit -qm one";

/// Makes a file of 20 GB that takes no room.
fn add_large_file(lab: &Lab, name: &str) {
    std::fs::File::create(lab.path(name)).unwrap().set_len(20_000_000_000).unwrap();
}

#[test]
fn a_file_beside_the_project_is_added_and_the_game_played_again() {
    for read in ["cat ../weights", "cat ../nets/*", "[ -e ../weights ]"] {
        let lab = Lab::new();
        lab.write("bot/mine.sh", lazy_bot(&lab, &format!("{read} >&2 || exit 1")));
        lab.write("weights", "first\n");
        lab.write("nets/1", "first\n");
        enter(&lab, "bot/mine.sh random");
        lab.shell("rm -r weights nets").exits(0);
        lab.ok("league ladder --rounds 4 --within 1");
        assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"), "{read}");
    }
}

#[test]
fn a_missed_file_that_has_changed_since_entry_stops_the_run() {
    let lab = Lab::new();
    let late = format!("[ ! -e {} ] || cat ../book >&2", lab.path("late").display());
    lab.write("bot/mine.sh", lazy_bot(&lab, &late));
    lab.write("book", "old");
    enter(&lab, "bot/mine.sh random");
    let games = lab.games("ladder");
    lab.write("book", "new");
    lab.write("late", "");
    lab.run("league ladder --rounds 4 --within 1")
        .exits(1)
        .notes("book\"]` to the bot's [[bot]] table");
    assert_eq!(lab.games("ladder"), games);
}

#[test]
fn a_large_project_gives_its_copy_what_the_bot_uses() {
    let lab = Lab::new();
    let reads =
        "cat nets/* >&2 || exit 1; for file in *.book; do cat \"$file\" >&2 || exit 1; done";
    lab.write(
        "bot/mine.sh",
        lazy_bot(&lab, "cat late >&2 || exit 1").replacen('\n', &format!("\n{reads}\n"), 1),
    );
    for name in ["nets/1", "main.book", "late", "unused"] {
        lab.write(&format!("bot/{name}"), format!("the text of {name}\n"));
    }
    add_large_file(&lab, "bot/games.bin");
    enter(&lab, "bot/mine.sh random");
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
    let stored = stored_text(&lab, "ladder");
    assert!(stored.contains("the text of late") && !stored.contains("the text of unused"));
    assert_eq!(enter(&lab, "bot/mine.sh"), ["mine", "random"]);
    lab.write("bot/late", "other");
    assert_eq!(enter(&lab, "bot/mine.sh"), ["mine", "random", "mine#2"]);
}

#[test]
#[ignore = "needs Python"]
fn a_large_project_whose_opens_are_not_seen_needs_its_files_named() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "cat weights >&2 || exit 1"));
    lab.write("weights", "");
    add_large_file(&lab, "games.bin");
    without_seccomp(&lab, &format!("league ladder mine.sh random {QUICK}")).refuses("files = [");
    lab.write("referee.toml", "[[bot]]\nname = 'net'\ncommand = 'mine.sh'\nfiles = ['weights']");
    without_seccomp(&lab, &format!("league ladder net random {QUICK}")).exits(0);
    lab.expect_no_forfeit("ladder", 2);
}

#[test]
fn another_choice_among_the_same_files_is_a_new_version() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "cat \"nets/$(ls -t nets | head -1)\" >&2; [ -e flag ]"));
    lab.shell("mkdir nets; echo a > nets/a; echo b > nets/b; touch -d 2020-01-01 nets/a").exits(0);
    enter(&lab, "mine.sh random");
    lab.shell("touch -d 2019-01-01 nets/b").exits(0);
    assert_eq!(enter(&lab, "mine.sh"), ["mine", "random", "mine#2"]);
    lab.write("flag", "");
    lab.ok("league ladder mine.sh --rounds 1").prints("mine#3, since flag has changed");
}

#[test]
#[ignore = "needs git and Python"]
fn weights_that_git_ignores_are_never_silently_missing_at_a_revision() {
    let python = Lab::new().read(&format!("{PROJECT}/bots/random_bot.py"));
    let searches =
        format!("import glob\n[open(file).read() for file in glob.glob('nets/*.pt')]\n{python}");
    for (file, line, referee) in [
        ("mine.sh", "[ ! -e nets/w.pt ] || cat nets/w.pt >&2", "referee"),
        ("mine.sh", "cat nets/*.pt >&2", "referee"),
        ("mine.sh", "cat nets/*.pt >&2", "python3 $WRAPPER referee"),
        ("mine.py", "", "python3 $WRAPPER referee"),
    ] {
        let lab = Lab::new();
        lab.write(file, if line.is_empty() { searches.clone() } else { shell_bot(&lab, line) });
        lab.write("nets/notes", "");
        lab.write("nets/w.pt", "weights\n");
        lab.write("unused.pt", "");
        lab.write(".gitignore", "*.pt");
        lab.shell(COMMIT).exits(0);
        let referee =
            referee.replace("$WRAPPER", &format!("{PROJECT}/tests/fixtures/without_seccomp.py"));
        lab.shell(&format!("{referee} {file}@HEAD random {QUICK}"))
            .refuses("`files = [\"nets/w.pt\"]`");
        lab.write(
            "referee.toml",
            format!("[[bot]]\nname = 'net'\ncommand = '{file}'\nfiles = ['nets/w.pt']"),
        );
        lab.shell(&format!("{referee} net@HEAD random {QUICK} --out run")).exits(0);
        lab.expect_no_forfeit("run", 2);
    }
}

#[test]
#[ignore = "needs git"]
fn an_ignored_file_that_a_revision_first_wants_in_a_game_stops_the_run() {
    let lab = Lab::new();
    lab.write(
        "mine.sh",
        lazy_bot(&lab, "[ $((asked += 1)) -lt 4 ] || [ ! -e book ] || cat book >&2"),
    );
    lab.write("book", "");
    lab.write(".gitignore", "book");
    lab.shell(COMMIT).exits(0);
    lab.run("mine.sh@HEAD random --size 6 --rounds 1 -j 1 --move-time 1min --out run")
        .exits(1)
        .notes("`files = [\"book\"]`");
    assert!(lab.games("run").is_empty());
}

#[test]
#[ignore = "needs git"]
fn a_revision_keeps_only_the_files_that_it_uses_and_plays_on_without_its_repository() {
    let lab = Lab::new();
    lab.write("bot/mine.sh", lazy_bot(&lab, "cat book >&2 || exit 1"));
    lab.write("bot/book", "an opening\n");
    lab.write("bot/thesis", "a chapter");
    lab.shell(&format!("cd bot; {COMMIT}")).exits(0);
    lab.ok(&format!("bot/mine.sh@HEAD random {QUICK} --out run"));
    let stored = stored_text(&lab, "run");
    assert!(stored.contains("an opening") && !stored.contains("a chapter"));
    lab.shell("rm -rf bot; XDG_CACHE_HOME=$PWD/new referee resume run --rounds 2").exits(0);
    assert_eq!(column(&lab.games("run"), "ending"), ["finished"; 4]);
}

#[test]
#[ignore = "needs Python"]
fn a_virtualenv_is_used_where_it_lies_and_cannot_be_changed_through_the_copy() {
    let lab = Lab::new();
    let script = "import seven, site\nopen(site.getsitepackages()[0] + '/new.py', 'w')\n";
    lab.write("main.py", script.to_owned() + &lab.read(&format!("{PROJECT}/bots/random_bot.py")));
    lab.write("run.sh", "exec .venv/bin/python main.py");
    lab.shell(
        "python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && touch seven.py",
    )
    .exits(0);
    enter(&lab, "run.sh random");
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
    lab.shell("! ls .venv/lib/*/site-packages/new.py").exits(0);
}

#[test]
#[ignore = "needs git"]
fn a_revision_that_searches_for_ignored_weights_is_refused_until_they_are_listed() {
    let in_submodule = "(cd nets; git init -q; echo '*.pt' > .gitignore; git add -A; \
        git -c user.name=t -c user.email=t@example.org commit -qm one); git init -q; git submodule -q add ./nets nets";
    for (before, after) in [(":", ":"), (":", "echo 'exit 1' > mine.sh"), (in_submodule, ":")] {
        let lab = Lab::new();
        // It opens no file until late in a game, and plays on if it finds none.
        lab.write("mine.sh", shell_bot(&lab, "echo nets/*.pt >&2"));
        lab.write("nets/.gitkeep", "");
        lab.write("nets/late.pt", "weights");
        lab.write(".gitignore", "*.pt\n");
        lab.shell(&format!("{before}; {COMMIT}; {after}")).exits(0);
        lab.run(&format!("mine.sh@HEAD random {QUICK}")).refuses(r#"files = ["nets/late.pt"]"#);
        lab.write("referee.toml", "[[bot]]\nname = 'mine'\ncommand = 'mine.sh'\nfiles = ['nets']");
        lab.ok(&format!("mine@HEAD random {QUICK} --out run"));
        assert!(lab.read("run/logs/mine_HEAD.1.log").contains("nets/late.pt"), "{before} {after}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_file_that_the_work_tree_has_lost_is_as_old_as_its_commit() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "ls -t nets | head -n 1 >&2"));
    lab.write("nets/older", "");
    lab.shell(&format!("export GIT_COMMITTER_DATE=2020-01-01T00:00:00; {COMMIT}")).exits(0);
    lab.shell(&format!("touch -d 2021-01-01 nets/newer; {COMMIT}; rm nets/older")).exits(0);
    lab.ok(&format!("mine.sh@HEAD random {QUICK} --out run"));
    assert!(lab.read("run/logs/mine_HEAD.1.log").contains("newer"));
}

#[test]
#[ignore = "needs git"]
fn a_revision_plays_with_a_cache_that_is_made_from_its_own_files() {
    let lab = Lab::new();
    let refresh = "[ cache -nt table ] || cp table cache; cat cache >&2";
    lab.write("bot/mine.sh", shell_bot(&lab, refresh));
    lab.write("bot/table", "as committed\n");
    lab.write(".gitignore", "cache");
    lab.shell(&format!("export GIT_COMMITTER_DATE=2020-01-01T00:00:00; {COMMIT}")).exits(0);
    lab.shell("cd bot; echo edited | tee table > cache; touch -d 2021-01-01 table").exits(0);

    let refusal = lab.run(&format!("bot/mine.sh@HEAD random {QUICK}")).refuses("`build`");
    let suggestion = refusal.stderr.split('`').find(|it| it.starts_with("files = ")).unwrap();
    let listed = format!("command = 'bot/mine.sh'\n{suggestion}");
    let built = "dir = 'bot'\ncommand = 'sh mine.sh'\nbuild = 'cp table cache'";
    for (run, table) in [("listed", listed.as_str()), ("built", built)] {
        lab.write("referee.toml", format!("[[bot]]\nname = 'mine'\n{table}"));
        lab.ok(&format!("mine@HEAD random {QUICK} --out {run}"));
        let log = lab.read(&format!("{run}/logs/mine_HEAD.1.log"));
        assert!(log.contains("as committed") && !log.contains("edited"), "{run}: {log}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_revision_that_reads_an_edited_file_by_its_absolute_path_is_refused() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, &format!("cat {} >&2", lab.path("table").display())));
    lab.write("table", "as committed");
    lab.shell(&format!("{COMMIT}; echo edited > table")).exits(0);
    lab.run(&format!("mine.sh@HEAD random {QUICK}")).refuses("opens the file by a relative path");
}

#[test]
fn a_league_names_a_changed_file_that_is_first_read_in_a_game() {
    let lab = Lab::new();
    lab.write("mine.sh", lazy_bot(&lab, "[ $((asked += 1)) -lt 12 ] || cat book >&2"));
    lab.write("book", "old");
    enter(&lab, "mine.sh random");
    lab.write("book", "new");
    lab.ok("league ladder mine.sh --rounds 1").prints("Entered mine#2, since book has changed");
}

#[test]
fn weights_in_a_builds_folder_are_played_and_notes_make_no_new_version() {
    let lab = Lab::new();
    lab.write("source", shell_bot(&lab, "cat build/weights >&2 || exit 1"));
    lab.write("build/CMakeCache.txt", "");
    lab.write("build/weights", "first\n");
    let table = "[[bot]]\nname = 'engine'\nbuild = 'install source engine'\ncommand = './engine'";
    lab.write("referee.toml", table);
    let call = format!("league ladder engine random {QUICK}");
    lab.ok(&call);
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
    ["README.md", "engine.log.1"].iter().for_each(|name| lab.write(name, "news"));
    lab.ok(&call);
    assert_eq!(lab.names("ladder"), ["engine", "random"]);
    lab.write("build/weights", "second\n");
    lab.ok(&call).prints("build/weights has changed");
}

#[test]
#[ignore = "needs git"]
fn all_the_ignored_files_that_a_revision_needs_are_named_at_once() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "cat weights >&2 && cat book >&2 || exit 1"));
    lab.write("weights", "1");
    lab.write("book", "2");
    lab.write(".gitignore", "weights\nbook\n");
    lab.shell(COMMIT).exits(0);
    lab.run(&format!("mine.sh@HEAD random {QUICK}")).refuses(r#"files = ["book", "weights"]"#);
}

#[test]
#[ignore = "needs git"]
fn a_cached_build_needs_the_ignored_files_that_it_read_and_not_those_that_a_backup_read() {
    for reads_ignored_file in [false, true] {
        let lab = Lab::new();
        lab.write("source", shell_bot(&lab, ""));
        lab.write("table.pt", "1");
        lab.write(".gitignore", "engine\n*.pt\n");
        let step = if reads_ignored_file { "cat *.pt" } else { "true" };
        let build = format!("sh -c '{step}; install source engine'");
        let table = format!("[[bot]]\nname = 'e'\nbuild = {build:?}\ncommand = './engine'");
        lab.write("referee.toml", table);
        lab.shell(COMMIT).exits(0);
        let cache = Lab::new();
        let cache = cache.path("cache").display().to_string();
        for _ in 0..2 {
            let played =
                lab.shell(&format!("XDG_CACHE_HOME={cache} referee e@HEAD random {QUICK}"));
            match reads_ignored_file {
                true => played.refuses(r#"files = ["table.pt"]"#),
                false => played.exits(0),
            };
            lab.shell(&format!("rm -rf results; find {cache} -name table.pt | xargs cat"))
                .prints("1");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn a_build_that_ignores_an_edited_header_is_not_compared_with_a_revision() {
    let lab = Lab::new();
    lab.write("source", shell_bot(&lab, ""));
    lab.write("eval.h", "1");
    lab.write(".gitignore", "engine\n");
    let build = "sh -c '[ -e engine ] || install source engine'";
    lab.write(
        "referee.toml",
        format!("[[bot]]\nname = 'e'\nbuild = {build:?}\ncommand = './engine'"),
    );
    lab.shell(&format!("{COMMIT}; install source engine; touch -d yesterday engine")).exits(0);
    let compare = format!("e e@HEAD {QUICK}");
    lab.ok(&compare);
    lab.write("eval.h", "2");
    lab.run(&compare).refuses("did not compile your change to eval.h");
    lab.run("bench e e@HEAD --count 1").refuses("did not compile your change to eval.h");
    lab.shell("rm engine").exits(0);
    lab.ok(&compare);
}

#[test]
#[ignore = "needs git"]
fn a_failed_build_shows_its_commit_and_the_error_after_many_warnings() {
    let lab = Lab::new();
    lab.write("build.sh", "seq -f 'warning %g' 5000 >&2; echo the real error >&2; exit 2");
    lab.write("referee.toml", "[[bot]]\nname = 'e'\nbuild = 'sh build.sh'\ncommand = './engine'");
    lab.shell(COMMIT).exits(0);
    let commit = lab.shell("git rev-parse --short=10 HEAD").stdout;
    let failed = lab.run(&format!("e@HEAD random {QUICK}"));
    failed.refuses(commit.trim()).refuses("warning 1\n").refuses("the real error");
}

#[test]
fn a_newer_file_that_the_bot_would_find_only_during_a_game_is_a_new_version() {
    let lab = Lab::new();
    lab.write("mine.sh", lazy_bot(&lab, "cat \"$(ls nets/*.pt | tail -n 1)\" >&2"));
    lab.write("nets/1.pt", "first");
    enter(&lab, "mine.sh random");
    lab.write("nets/notes.txt", "");
    assert_eq!(enter(&lab, "mine.sh"), ["mine", "random"]);
    lab.write("nets/2.pt", "second");
    assert_eq!(enter(&lab, "mine.sh"), ["mine", "random", "mine#2"]);
    assert_eq!(enter(&lab, "mine.sh"), ["mine", "random", "mine#2"]);
}

#[test]
fn a_file_that_the_bot_reads_counts_whatever_its_name_and_however_it_is_opened() {
    for (file, read) in [
        ("games.log", "cat games.log"),
        ("book-journal", "cat HERE/book-journal"),
        ("weights", "cat <> HERE/weights"),
    ] {
        let lab = Lab::new();
        let read = read.replace("HERE/", &lab.path("bot/").display().to_string());
        lab.write("bot/mine.sh", shell_bot(&lab, &format!("{read} >&2")));
        lab.write(&format!("bot/{file}"), "first");
        enter(&lab, "bot/mine.sh random");
        lab.write(&format!("bot/{file}"), "second");
        lab.run("league ladder bot/mine.sh --retire mine#1 --rounds 1");
        assert_eq!(lab.names("ladder"), ["mine", "random", "mine#2"], "{file}");
    }
}

#[test]
fn a_search_during_a_game_finds_its_files_in_a_large_project() {
    let lab = Lab::new();
    let search = "cat *.table >&2 || exit 1";
    lab.write("bot/mine.sh", lazy_bot(&lab, search).replacen('\n', "\nls >&2\n", 1));
    lab.write("bot/end.table", "");
    add_large_file(&lab, "bot/games.bin");
    enter(&lab, "bot/mine.sh random");
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
}

#[test]
#[ignore = "needs git"]
fn a_committed_link_leads_where_it_does_in_the_work_tree() {
    for target in ["../weights", "ignored.pt"] {
        let lab = Lab::new();
        lab.write("bot/mine.sh", shell_bot(&lab, "cat link >&2 || exit 1"));
        lab.write("bot/.gitignore", "*.pt");
        lab.write(&format!("bot/{target}"), "");
        let files = if target == "ignored.pt" { "files = ['ignored.pt']" } else { "" };
        lab.write("bot/referee.toml", format!("[[bot]]\nname = 'm'\ncommand = 'mine.sh'\n{files}"));
        lab.shell(&format!("cd bot; ln -s {target} link; {COMMIT}")).exits(0);
        lab.shell(&format!("cd bot; referee m@HEAD random {QUICK} --out ../run")).exits(0);
        lab.expect_no_forfeit("run", 2);
    }
}

#[test]
#[ignore = "needs git"]
fn a_revision_is_not_played_without_a_file_that_was_never_added_to_git() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "[ ! -e weights ] || cat weights >&2"));
    lab.shell(COMMIT).exits(0);
    lab.write("weights", "");
    let command = format!("mine.sh@HEAD random {QUICK}");
    lab.run(&command).refuses("needs weights, which git does not track");
    lab.shell("git add weights").exits(0);
    lab.ok(&command);
}

#[test]
#[ignore = "needs make and a C compiler"]
fn a_program_that_a_script_starts_is_built_afresh_in_the_copy() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "./helper || exit 1"));
    lab.write("main.c", "#include \"status.h\"\nint main(void) { return STATUS; }");
    lab.write("status.h", "#define STATUS 1");
    lab.write("Makefile", "helper: main.c\n\tcc -o helper main.c\n");
    lab.write("referee.toml", "[[bot]]\nname = 'm'\nbuild = 'make'\ncommand = 'mine.sh'");
    lab.shell("make").exits(0);
    lab.write("status.h", "#define STATUS 0");
    enter(&lab, "m random");
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
}

#[test]
#[ignore = "needs Python"]
fn the_scripts_of_a_virtualenv_use_the_copy() {
    for command in [".venv/bin/tool", ". .venv/bin/activate; tool"] {
        let lab = Lab::new();
        lab.shell("python3 -m venv --without-pip .venv").exits(0);
        let python = lab.path(".venv/bin/python").display().to_string();
        let install = "import site\nopen(site.getsitepackages()[0] + '/new.py', 'w')";
        lab.write(".venv/bin/tool", format!("#!{python}\n{install}\n"));
        lab.shell("chmod +x .venv/bin/tool").exits(0);
        lab.write("mine.sh", shell_bot(&lab, &format!("set -e; {command}; set +e")));
        enter(&lab, "mine.sh random");
        assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"), "{command}");
        lab.shell("! ls .venv/lib/*/site-packages/new.py").exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn the_copy_of_a_large_work_tree_leaves_out_run_folders() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, ""));
    lab.write(".gitignore", "games.bin");
    add_large_file(&lab, "games.bin");
    lab.shell(COMMIT).exits(0);
    lab.ok(&format!("random greedy {QUICK} --out earlier"));
    lab.write("earlier/note.txt", "a note in a run folder");
    enter(&lab, "mine.sh random");
    assert!(!stored_text(&lab, "ladder").contains("a note in a run folder"));
}

#[test]
#[ignore = "needs git"]
fn what_a_bot_writes_neither_stops_a_revision_nor_makes_a_version() {
    let lab = Lab::new();
    let database = lab.path("stats.db").display().to_string();
    let writes = format!(
        "cat <> {database} >&2; echo $$ >> {database}
        mv bot.log bot.log.1; echo $$ >> bot.log"
    );
    lab.write("mine.sh", shell_bot(&lab, "[ -e stats.csv ] || echo title >> stats.csv"));
    lab.shell(COMMIT).exits(0);
    ["stats.csv", "stats.db", "bot.log"].iter().for_each(|name| lab.write(name, "first"));
    lab.ok(&format!("mine.sh@HEAD random {QUICK}"));

    lab.write("mine.sh", shell_bot(&lab, &writes));
    enter(&lab, "mine.sh random -j 1");
    lab.write("bot.log", "second");
    assert_eq!(enter(&lab, "mine.sh -j 1"), ["mine", "random"]);
}

#[test]
#[ignore = "needs git and make"]
fn a_library_that_git_tracks_is_not_built_again() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, ""));
    lab.write("Makefile", "net.so: net.cu\n\tno_such_compiler\n");
    lab.write("referee.toml", "[[bot]]\nname = 'm'\nbuild = 'make'\ncommand = 'mine.sh'");
    lab.shell(&format!("touch -d 2020-01-01 net.cu; touch net.so; {COMMIT}")).exits(0);
    assert_eq!(enter(&lab, "m random"), ["m", "random"]);
}
