// Shows what document.rs describes. The address says which game is open, so every game has a link.
import { card } from "cards";
import { byId, html } from "dom";
import { replay } from "replay";

/** @type {() => object} */
export const embedded = () => JSON.parse(byId("data").textContent);

let shown = { games: [] };
/** Whether the page has had an address that is no game's, to which closing a game goes back. */
let hasViewBehind = false;
/** The link by which the open game was reached. It gets the focus back when the game is closed. */
let opener = null;
/** Each card's element and the JSON that it was drawn from, by its id. */
let drawn = new Map();

/** @type {(number: string) => HTMLElement} */
function absentGame(number) {
  const where = shown.folder ? ["If the run has it, this shows it:", html("pre", {}, `referee replay ${shown.folder} ${number}`)] : [];
  const title = html("h2", { id: "replay-title" }, `Game ${number} is not on this page`);
  return html("form", { method: "dialog", class: "card blocks" }, title, ...where, html("button", {}, "Close"));
}

function followAddress() {
  const dialog = byId("replay");
  const [, number] = location.hash.match(/^#game-(\d+)$/) ?? [];
  hasViewBehind ||= !number;
  if (!number) {
    dialog.close();
    if (opener) (opener.isConnected ? opener : document.querySelector(`a[href="${opener.hash}"]`))?.focus({ preventScroll: true });
    opener = null;
    return;
  }
  const game = shown.games.find((one) => one.number === Number(number));
  dialog.replaceChildren(game ? replay(game) : absentGame(number));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input")?.focus({ preventScroll: true });
}

function showCards(page) {
  const holder = byId("cards");
  const now = new Map();
  for (const spec of page.cards) {
    const json = JSON.stringify([spec, spec.contents.some((content) => content.bracket) && page.matches]);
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
  shown = page;
  document.title = `${page.title} · referee`;
  byId("title").textContent = page.title;
  byId("summary").textContent = page.summary;
  byId("facts").replaceChildren(...page.facts.map((fact) => html("span", {}, fact)));
  byId("warnings").replaceChildren(...page.warnings.map((warning) => html("p", { class: "warning" }, `Warning: ${warning}`)));
  showCards(page);
  if (!byId("replay").querySelector(".replay") || !byId("replay").open) followAddress();
}

addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => (opener = target.closest("a[href^='#game-']") ?? opener));
byId("replay").addEventListener("click", ({ target }) => target === byId("replay") && target.close());
byId("replay").addEventListener("close", ({ target }) => {
  if (target.open || !location.hash.startsWith("#game-")) return;
  // Either way the game leaves the history, so that Back does not open it again.
  if (hasViewBehind) history.back();
  else location.replace("#-");
});
