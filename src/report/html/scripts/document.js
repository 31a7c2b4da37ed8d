// Shows the document that document.rs defines. The URL's fragment says which game is open, so that
// every game has its own link.
import { card } from "cards";
import { byId, html } from "dom";
import { replay } from "replay";

/**
 * Returns the JSON data that is embedded in the page.
 * @type {() => object}
 */
export const embedded = () => JSON.parse(byId("data").textContent);

let shown = { games: [] };
/**
 * Whether the browser's history has an entry for this page with no game open. If so, closing a game
 * goes back to that entry.
 */
let hasViewBehind = false;
/**
 * The link that opened the current game. It gets the keyboard focus back when the game is closed.
 */
let opener = null;
/** The element of each card and the JSON that it was drawn from, keyed by the card's id. */
let drawn = new Map();

/**
 * Returns the dialog for a game that the page does not include, with a command that shows the game.
 * @type {(number: string) => HTMLElement}
 */
function absentGame(number) {
  const where = shown.folder ? ["If the game was played in this run, you can see it with this command:", html("pre", {}, `referee replay ${shown.folder} ${number}`)] : [];
  const title = html("h2", { id: "replay-title" }, `Game ${number} is not on this page`);
  return html("form", { method: "dialog", class: "card blocks" }, title, ...where, html("button", {}, "Close"));
}

/**
 * Opens the replay of the game that the URL's fragment names, or closes the replay if it names no
 * game.
 */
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

/** Draws the page's cards in order, and replaces only the cards whose data has changed. */
function showCards(page) {
  const holder = byId("cards");
  const now = new Map();
  for (const spec of page.cards) {
    const json = JSON.stringify([spec, spec.contents.some((content) => content.bracket) && page.matches]);
    const before = drawn.get(spec.id);
    // A card is not replaced while its drop-down menu has the focus, because that would close the
    // menu.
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

/**
 * Shows a document on the page. When it is called again with newer data, it redraws only the cards
 * that changed.
 */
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
  // Both branches step away from the game's history entry, so that the Back button does not reopen
  // the game.
  if (hasViewBehind) history.back();
  else location.replace("#-");
});
