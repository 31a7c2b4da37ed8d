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
    expect_in(&page.text("dialog"), "The last analysis did not mark this game");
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
    assert_eq!(page.count("#move-list .estimated"), estimated.count() as u64);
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
    assert_eq!(page.count("dialog [aria-label^='Time a move'] .curve"), 2);
    std::fs::remove_dir_all(lab.path("run")).unwrap();
    lab.copy_bot("starter.py", "class/ann.py");
    lab.write("class/ben/notes.txt", "not started yet");
    lab.ok("class random --rounds 1 --seed 1 --shard 2/2 --out run");
    open(lab, page, "");
    expect_in(&page.text("#skipped"), "ben");
    expect_in(&page.text("#summary"), "Too few games");
    assert!(!page.text("main").contains("NaN"));
}
