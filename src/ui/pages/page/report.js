// Puts the report together.
import { showCharts } from "./charts.js";
import { byId, html } from "./dom.js";
import { botName, percent, run, whole } from "./format.js";
import { showGames } from "./games.js";
import { showTables } from "./tables.js";

const { about } = run;
const title = about.bots.length === 2 ? `${botName(0)} against ${botName(1)}` : `A tournament of ${about.bots.length} bots`;
const played = `${whole(about.played)}${about.planned ? ` of ${whole(about.planned)}` : ""} games`;
document.title = `${title} · referee`;
byId("title").textContent = title;
byId("verdict").textContent = about.verdict;
byId("facts").append(...[played, ...about.conditions.split(", ")].map((fact) => html("span", {}, fact)));
byId("warnings").append(...about.warnings.map((warning) => html("p", { class: "warning" }, `Warning: ${warning}`)));
byId("standings-note").append(` Over all games, Black scored ${percent(about.black_score)}.`);
showTables();
showCharts();
showGames();
