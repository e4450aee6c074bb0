// Starting the page, its two views, and the list of games.

import "./analysis.js";
import "./records.js";
import "./surface.js";
import { enterEditor, prepareEditor } from "./editor.js";
import { game, lineOf, open, watch } from "./game.js";
import { byId, complain, gameOptions, notify, recall, remember } from "./page.js";
import { offerLevels } from "./panels.js";
import { ask } from "./server.js";
import { resumeStudy, showReports } from "./study.js";

const games = byId("games");
// Stands in the list for rules that came from the editor or from a record.
const unlisted = new Option("", "");

function showView() {
  const view = location.hash === "#edit" ? "edit" : "play";
  for (const name of ["play", "edit"]) {
    byId(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav [href="#${name}"]`).setAttribute("aria-current", name === view && "page");
  }
  if (view === "edit") enterEditor().catch(complain);
}

function showChoice() {
  unlisted.hidden = typeof game.rules.toml !== "string";
  unlisted.text = game.setup.name;
  const key = unlisted.hidden ? game.rules.key : "";
  if (!game.loading && games.value !== key) games.value = key;
}

async function start() {
  const contents = await ask("contents");
  games.replaceChildren(unlisted, ...gameOptions(contents.games));
  offerLevels(contents.levels);
  prepareEditor(contents.games);
  showReports(contents.reports);
  watch(() => {
    if (!game.scene) return;
    showChoice();
    const { seats, flipped, paused } = game;
    remember("game", { first: contents.first, line: lineOf(), more: { seats, flipped, paused } });
  });
  // A server that was started for other rules opens those.
  const earlier = recall("game");
  const resumed = earlier?.first === contents.first && (await open(earlier.line, earlier.more));
  if (!resumed) await open({ rules: { key: contents.first } });
  addEventListener("hashchange", showView);
  showView();
  await resumeStudy();
}

byId("notice-close").addEventListener("click", () => notify(""));
games.addEventListener("change", async () => {
  if (await open({ rules: { key: games.value } })) showView();
});
start().catch(complain);
