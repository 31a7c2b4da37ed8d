// Shows a run's page, which consists of its document, the list of its games and the projector view.
import { showDocument } from "document";
import { byId, html } from "dom";
import { gamesCard, showGames } from "games";
import { feedProjector } from "projector";

const invitation = html("a", { id: "to-projector", href: "#watch" }, "▶ Play the event through");
document.querySelector(".brand").append(invitation);

/**
 * Shows or updates the page from a run's document.
 * @param {object} run the document, as document.rs serializes it
 */
export function showReport(run) {
  feedProjector(run);
  showDocument(run);
  if (!gamesCard.isConnected) byId("cards").after(gamesCard);
  showGames(run);
}
