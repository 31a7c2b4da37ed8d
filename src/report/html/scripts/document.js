// Shows what document.rs describes. The address says which game is open, so every game has a link.
import { card } from "cards";
import { byId, html } from "dom";
import { replay } from "replay";

/** @type {() => object} */
export const embedded = () => JSON.parse(byId("data").textContent);

let games = [];
/** The last address that was not a game's. */
let addressBehind = "#-";
/** Each card's element and the JSON that it was drawn from, by its id. */
let drawn = new Map();

function followAddress() {
  const dialog = byId("replay");
  const [, number] = location.hash.match(/^#game-(\d+)$/) ?? [];
  const game = games.find((one) => one.number === Number(number));
  if (!number) addressBehind = location.hash || "#-";
  if (!game) return dialog.close();
  dialog.replaceChildren(replay(game));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input").focus({ preventScroll: true });
}

function showCards(page) {
  const holder = byId("cards");
  const now = new Map();
  for (const spec of page.cards) {
    const json = JSON.stringify([spec, spec.blocks.some((block) => block.bracket) && page.matches]);
    const before = drawn.get(spec.id);
    // Replacing a menu that has the focus would close it under the pointer.
    const isInUse = document.activeElement.matches("select") && before?.element.contains(document.activeElement);
    now.set(spec.id, before?.json === json || isInUse ? before : { json, element: card(spec, page) });
  }
  for (const [id, before] of drawn) {
    if (now.get(id) === before) continue;
    if (now.has(id)) before.element.replaceWith(now.get(id).element);
    else before.element.remove();
  }
  [...now.values()].forEach(({ element }, place) => {
    if (holder.children[place] !== element) holder.insertBefore(element, holder.children[place] ?? null);
  });
  drawn = now;
}

/** Called again with newer figures, it redraws what has changed. */
export function showDocument(page) {
  games = page.games;
  document.title = `${page.title} · referee`;
  byId("title").textContent = page.title;
  byId("summary").textContent = page.summary;
  byId("facts").replaceChildren(...page.facts.map((fact) => html("span", {}, fact)));
  byId("warnings").replaceChildren(...page.warnings.map((warning) => html("p", { class: "warning" }, `Warning: ${warning}`)));
  showCards(page);
  if (!byId("replay").open) followAddress();
}

addEventListener("hashchange", followAddress);
byId("replay").addEventListener("click", ({ target }) => target === byId("replay") && target.close());
byId("replay").addEventListener("close", ({ target }) => {
  if (!target.open && location.hash.startsWith("#game-")) location.hash = addressBehind;
});
