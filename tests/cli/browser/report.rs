//! `report.html`.

use super::MARKUP;
use crate::lab::{Lab, Row, expect_in, number};
use crate::webdriver::{Browser, END, ESCAPE, HOME, LEFT, RIGHT};

const CLIPPED: &str = "all('html, main .name, main .scroll').filter((one) => one.clientWidth && one.scrollWidth > one.clientWidth + 1).length";

fn open(lab: &Lab, page: &Browser, place: &str) {
    page.open(&format!("file://{}{place}", lab.path("run/report.html").display()));
}

fn is_lost_by(game: &Row, bot: &str) -> bool {
    [&game["black"], &game["white"]].contains(&&bot.to_owned())
        && ![bot, ""].contains(&game["winner"].as_str())
}

fn menus(page: &Browser) -> serde_json::Value {
    page.evaluate("all('#filters select').map((menu) => menu.value).join()")
}

pub fn games_are_filtered_and_stepped_through(lab: &Lab, page: &Browser) {
    lab.ok(&format!("'{MARKUP}=minimax:1' random greedy --rounds 8 --seed 1 --out run"));
    lab.ok("analyze run --empties 8");
    open(lab, page, "");
    expect_in(&page.text("#standings"), MARKUP);
    let parts = ["#standings .point", ".heat-map a", "#bot-by-bot .band", "#accuracy tbody tr"];
    assert_eq!(parts.map(|selector| page.count(selector)), [3, 6, 1, 3]);

    page.click("#filter-bot option[value='2']");
    page.click("#filter-result option[value=lost]");
    let games = lab.games("run");
    let lost: Vec<_> = games.iter().filter(|game| is_lost_by(game, "greedy")).collect();
    expect_in(&page.text("#game-count"), &format!("{} games match.", lost.len()));
    page.click("#game-list td:last-child");
    page.await_text("#caption", "Move ");
    page.click("dialog .board");
    page.press(HOME);
    page.press(&RIGHT.repeat(8));
    expect_in(&page.text("#caption"), "Move 8:");
    assert_eq!(page.evaluate("location.hash"), format!("#game-{}", lost[0]["game"]));
    page.press(&[RIGHT, RIGHT, LEFT].concat());
    expect_in(&page.text("#caption"), &lost[0]["moves"][16..18]);
    assert_eq!(page.count("dialog .disc"), 13);
    page.press(END);
    for side in ["black", "white"] {
        let discs = number(lost[0], &format!("{side}_discs"));
        assert_eq!(page.count(&format!("dialog .disc.{side}")) as f64, discs);
    }
    page.press(ESCAPE);
    page.wait_until("the list is back", || page.evaluate("location.hash") == "#bot-2--lost");

    for (view, matching) in [("2,,any", 32), (",,any", 48)] {
        page.navigate("back");
        page.await_text("#game-count", &format!("{matching} games match."));
        assert_eq!((menus(page), page.count("dialog[open]")), (view.into(), 0));
    }

    let mistake = &lab.table("run/mistakes.csv")[0];
    open(lab, page, &format!("#game-{}", mistake["game"]));
    page.click("#move-list .slip, #move-list .blunder");
    expect_in(&page.text("#remark"), &format!("loses {} disc", mistake["discs_lost"]));
    assert_eq!(page.count(&format!(".better[data-square={}]", mistake["best_move"])), 1);
    assert_eq!(page.count("#accuracy .warning"), 0);

    open(lab, page, "#game-54");
    expect_in(&page.text("dialog"), "referee replay run 54");

    lab.ok("resume run --rounds 9");
    open(lab, page, "#game-54");
    expect_in(&page.text("#accuracy .warning"), "the 48 games that the run had");
    expect_in(&page.text("dialog"), "saved no results for this game");
}

pub fn a_broken_bot_neither_hides_its_stderr_nor_crowds_out_the_rest(lab: &Lab, page: &Browser) {
    let bots = "'broken=./misfit dead' random greedy 'rude=./misfit say </script><img>'";
    lab.ok(&format!(
        "{bots} --keep-going --size 4 --rounds 170 --move-time 60s --seed 1 --out run"
    ));
    open(lab, page, "#bot-1-2-lost");
    let games = lab.games("run");
    let lost = games.iter().filter(|game| is_lost_by(game, "random") && game["winner"] == "greedy");
    let count = page.text("#game-count");
    expect_in(&count, &format!("{} games match in the run, and this page holds ", lost.count()));
    assert!(page.count("#game-list tbody tr") > 0, "{count}");
    open(lab, page, "#bot---forfeit");
    let forfeits = games.iter().filter(|game| game["ending"] != "finished").count();
    expect_in(&page.text("#game-count").replace(',', ""), &format!("{forfeits} games match in"));

    page.click("#forfeits a");
    page.await_text("#replay-result", "could not start");
    expect_in(&page.text("dialog .stderr"), "no weights");
    expect_in(&page.text("dialog .command"), "referee ");
    assert_eq!(page.count("img"), 0);

    open(lab, page, "#bot-1--forfeit");
    expect_in(&page.text("#game-count"), "0 games match");
    open(lab, page, "#bot-1-2-any");
    page.resize(390, 700);
    assert_eq!(page.evaluate(CLIPPED), 0);
    page.resize(1200, 900);
}

pub fn a_game_that_was_thrown_away_opens_at_that_move(lab: &Lab, page: &Browser) {
    lab.ok("random greedy --rounds 10 --seed 1 --out run");
    lab.ok("analyze run --whole --empties 8 --depth 2");
    open(lab, page, "#bot-0--thrown");
    page.click("#game-list td:last-child");
    page.await_text("#remark", "gives up the win");
    expect_in(&page.texts("#worst button")[0], "gives up the win");
    for legend in ["#move-legend", "dialog .legend"] {
        expect_in(&page.text(legend), "gives up the win");
    }
    assert!(page.count("dialog [aria-label^='Who is winning'] .grid") >= 3);
    page.resize(1280, 600);
    page.click("#move-list button:last-child");
    assert!(page.is_in_view("#caption"));
    page.resize(1200, 900);
}

pub fn small_values_keep_their_whole_labels(lab: &Lab, page: &Browser) {
    lab.ok("tune './misfit spy{w}' --param w=0.000115,0.0001,0.00013 --size 4 --rounds 8 --match-rounds 2 --out run");
    open(lab, page, "");
    let is_whole = "(label) => label.getBoundingClientRect().left >= label.closest('svg').getBoundingClientRect().left";
    expect_in(&page.text("#tuning svg"), "0.00011");
    assert_eq!(page.evaluate(&format!("all('#tuning svg text').every({is_whole})")), true);
}

pub fn the_figures_are_the_terminals(lab: &Lab, page: &Browser) {
    // Scores in sixteenths end in a 5, which Rust and JavaScript round differently.
    let said = lab.ok("random greedy minimax:1 --rounds 4 --size 6 --seed 1 --out run").stdout;
    open(lab, page, "");
    let cells = page.texts("#standings td");
    assert!(said.contains(".2%"), "no score is a tie for rounding");
    for row in cells.chunks(10) {
        let line = said.lines().find(|line| line.starts_with(&format!("{}  {}", row[0], row[1])));
        row[2..9].iter().for_each(|cell| expect_in(line.expect(&said), cell));
    }
}

pub fn thirty_long_names_can_be_read_on_any_screen_and_on_paper(lab: &Lab, page: &Browser) {
    let name = |bot| format!("introduction_to_artificial_intelligence_homework_{bot:02}");
    let bots: Vec<String> = (0..30).map(|bot| format!("{}=random", name(bot))).collect();
    lab.ok(&format!("{} --size 4 --rounds 1 --seed 1 --out run", bots.join(" ")));
    open(lab, page, "");
    let hits_itself = "(link) => { link.scrollIntoView({ block: 'center' }); \
        const box = link.getBoundingClientRect(); \
        return [box.left + 2, box.right - 2].every((x) => document.elementFromPoint(x, box.top + box.height / 2) === link); }";
    assert_eq!(page.count(".heat-map a"), 870);
    assert_eq!(page.evaluate(&format!("all('.heat-map a').every({hits_itself})")), true);

    let hidden_figures =
        "all('#standings td:not(.has-bar)').filter((cell) => !cell.checkVisibility()).length";
    for (medium, width, height) in
        [("screen", 360, 640), ("print", 700, 1000), ("screen", 900, 700), ("screen", 1200, 900)]
    {
        page.emulate(medium, "reduce");
        page.resize(width, height);
        assert_eq!([CLIPPED, hidden_figures].map(|count| page.evaluate(count)), [0, 0], "{width}");
    }
    open(lab, page, "#game-1");
    for (width, height) in [(360, 560), (740, 360), (1280, 480), (1200, 900)] {
        page.resize(width, height);
        assert!(page.is_in_view("dialog .board, .controls, dialog form"), "{width} by {height}");
    }
    page.emulate("print", "reduce");
    let style = |selector: &str, property: &str| {
        page.evaluate(&format!("getComputedStyle(all({selector:?})[0]).{property}"))
    };
    assert_eq!(style(".disc.black", "backgroundColor"), "rgb(0, 0, 0)");
    assert_eq!([".disc", ".track .span"].map(|part| style(part, "printColorAdjust")), ["exact"; 2]);
    page.emulate("screen", "reduce");
}

pub fn estimates_are_drawn_apart_from_exact_figures(lab: &Lab, page: &Browser) {
    lab.ok("level:1 engine:1 --rounds 1 --record-moves --move-time 60s --seed 1 --out run");
    lab.ok("analyze run --whole --empties 8");
    open(lab, page, "#game-1");
    let outlook = "dialog [aria-label^='Who is winning']";
    assert_eq!([".dashed", ".solid"].map(|line| page.count(&format!("{outlook} {line}"))), [1, 1]);
    assert_eq!(page.count(&format!("{outlook} circle")), page.count("#worst button"));
    assert_eq!(page.count("dialog [aria-label='engine:1: its own eval'] .curve"), 1);
    let mistakes = lab.table("run/mistakes.csv");
    let estimated = mistakes.iter().filter(|row| row["game"] == "1" && row["exact"] == "0");
    assert_eq!(page.count("#move-list :is(.estimated, .turning-point)"), estimated.count() as u64);
    page.click("#move-list .estimated");
    expect_in(&page.text("#remark"), "by the engine's estimate");
    assert_eq!([".better", ".blunder.estimated"].map(|mark| page.count(mark)), [1, 0]);
    expect_in(&page.text("#phases"), "~");
    expect_in(&page.text("#ratings"), "level:1");
}

pub fn a_league_is_drawn_by_version(lab: &Lab, page: &Browser) {
    for bots in ["mine=greedy random", "mine=minimax:1"] {
        lab.ok(&format!("league run {bots} --size 6 --within 200 --seed 1"));
    }
    open(lab, page, "");
    assert_eq!(page.texts("#standings .status"), [" former"]);
    assert_eq!(page.count("#versions circle"), 3);
}

pub fn a_sequential_test_and_a_run_of_no_games_are_drawn(lab: &Lab, page: &Browser) {
    lab.ok("greedy random --sprt 0,100 --size 6 --seed 1 --record-moves --out run");
    open(lab, page, "#game-1");
    assert_eq!(page.count("#llr .curve"), 1);
    assert_eq!(page.count("dialog [aria-label^='Time per move'] .curve"), 2);
    std::fs::remove_dir_all(lab.path("run")).unwrap();
    lab.copy_bot("starter.py", "class/ann.py");
    lab.write("class/ben/notes.txt", "not started yet");
    lab.ok("class random --rounds 1 --seed 1 --shard 2/2 --out run");
    open(lab, page, "");
    expect_in(&page.text("#skipped"), "ben");
    expect_in(&page.text("#summary"), "Too few games");
    assert!(!page.text("main").contains("NaN"));
}

pub fn a_public_page_points_to_nothing_that_it_lacks(lab: &Lab, page: &Browser) {
    lab.ok("'./misfit dead' random greedy --keep-going --size 4 --rounds 200 --seed 1 --out run");
    lab.ok("report run --anonymize");
    let report = format!("file://{}", lab.path("run/public/report.html").display());
    for (place, part) in [("", "this page holds"), ("#game-9999", "is not on this page")] {
        page.open(&format!("{report}{place}"));
        let words = page.text("main, dialog");
        expect_in(&words, part);
        expect_in(&words, "games renumbered");
        for absent in ["referee replay", "games.csv", "run.json", "evidence", "stderr"] {
            assert!(!words.contains(absent), "{absent}");
        }
    }
}

pub fn a_game_that_was_lost_before_the_endgame_has_its_deciding_move_marked(
    lab: &Lab,
    page: &Browser,
) {
    lab.ok("random minimax:2 --size 6 --rounds 3 --seed 1 --out run");
    lab.ok("analyze run --whole --empties 6 --depth 2");
    let mistakes = lab.table("run/mistakes.csv");
    let deciding = |game: &Row| {
        let is_losers = |row: &&Row| row["game"] == game["game"] && is_lost_by(game, &row["bot"]);
        mistakes.iter().filter(is_losers).rfind(|row| row["gave_up_win"] == "1")
    };
    let games = lab.games("run");
    let is_early = |row: &&Row| row["exact"] == "0" && number(row, "discs_lost") >= 8.0;
    let early = games.iter().filter_map(deciding).find(is_early).unwrap();
    open(lab, page, &format!("#game-{}", early["game"]));
    expect_in(&page.text("#caption"), &format!("Move {}:", early["ply"]));
    assert_eq!(page.texts("#move-list .turning-point"), [early["move"].as_str()]);
    for part in ["#remark", "#worst", "#move-legend", "dialog .legend"] {
        expect_in(&page.text(part), "seems to give up the win");
    }
}

pub fn feedback_names_one_worst_move_and_its_links_are_whole_on_a_phone(lab: &Lab, page: &Browser) {
    lab.copy_bot("starter.sh", "class/ann.sh");
    lab.copy_bot("starter.sh", "class/ben.sh");
    let goals = "--goal greedy,0,1 --goal minimax:1,0,1";
    lab.ok(&format!(
        "grade class --no-sandbox {goals} --size 6 --rounds 6 --move-time 60s --seed 1"
    ));
    let feedback = format!("file://{}", lab.path("marks/feedback/ann.html").display());
    page.open(&feedback);
    page.apply_styles_for("max-width: 860px");
    let is_cut = "(link) => link.getBoundingClientRect().right > link.parentNode.getBoundingClientRect().right";
    assert_eq!(page.evaluate(&format!("all('#losses a').some({is_cut})")), false);

    let (links, advice) = (page.texts("#losses a"), page.texts("#losses .prose"));
    assert!(links.iter().any(|link| link.len() > "Game 9".len()), "{links:?}");
    for (link, advice) in links.iter().zip(advice) {
        page.open(&format!("{feedback}#{}", link.replace("Game ", "game-")));
        let ply = advice.split([' ', ':']).nth(1).unwrap();
        expect_in(&page.text("#caption"), &format!("Move {ply}:"));
        assert!(page.texts("#worst button")[0].starts_with(&format!("{ply}. ")));
    }
}

pub fn printed_stderr_takes_the_room_that_it_needs(lab: &Lab, page: &Browser) {
    lab.ok("'./misfit exit' greedy --size 6 --rounds 1 --record-moves --seed 1 --out run");
    open(lab, page, "#game-1");
    page.evaluate("all('dialog .stderr')[0].append('one more line\\n'.repeat(30))");
    page.apply_styles_for("print");
    let overflows = "(part) => part.scrollHeight > part.clientHeight + 1";
    assert_eq!(
        page.evaluate(&format!("all('dialog .stderr').map({overflows})")),
        serde_json::json!([false])
    );
    assert!(page.count("dialog .chart") > 0);
}

pub fn closing_a_game_gives_the_focus_back(lab: &Lab, page: &Browser) {
    lab.ok("random greedy --size 4 --rounds 2 --seed 1 --out run");
    open(lab, page, "");
    page.click("#game-list tr:nth-child(3) td:last-child");
    page.await_text("#replay-title", "Game 3");
    page.press(ESCAPE);
    page.wait_until("the link has the focus", || {
        page.evaluate("document.activeElement.hash") == "#game-3"
    });
}

pub fn no_label_of_a_chart_is_cut_off_or_covered(lab: &Lab, page: &Browser) {
    lab.ok("random greedy --size 4 --rounds 1 --out run");
    open(lab, page, "");
    page.evaluate(
        "import('chart').then(({ Chart }) => all('main')[0].prepend(Object.assign(new Chart({ title: 'Test', \
        levels: [0, 1, 2, 3].map((value) => [value, `a bot called ${value}`, 'faint']), \
        series: [{ points: [[0, 0], [5000, 900]] }] }).element, { id: 'test' })))",
    );
    let boxes = "all('#test text').map((label) => label.getBoundingClientRect())";
    let covers = "(a, _, rest) => rest.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)";
    let is_cut = "(box) => box.right > all('#test svg')[0].getBoundingClientRect().right";
    expect_in(&page.text("#test text"), "5,000");
    assert_eq!(
        [covers, is_cut].map(|fault| page.evaluate(&format!("{boxes}.some({fault})"))),
        [false; 2]
    );
}
