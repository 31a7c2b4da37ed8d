// A run's page: a document, the list of its games, and the projector view.
import { showDocument } from "document";
import { byId, html } from "dom";
import { gamesCard, showGames } from "games";
import { feedProjector } from "projector";

const invitation = html("a", { id: "to-projector", href: "#watch" }, "▶ Play the event through");
document.querySelector(".brand").append(invitation);

/** @param {object} run what report.rs writes */
export function showReport(run) {
  feedProjector(run);
  showDocument(run);
  if (!gamesCard.isConnected) byId("cards").after(gamesCard);
  showGames(run);
}
