// What stands round the board: the status, the players, the moves, the rules and the buttons.

import { STEP_KEYS, html, stepButtons } from "./board.js";
import {
  HUMAN, flip, game, isComputersTurn, isHuman, isThinking, look, open, play, setPaused, setSeat, undo, watch,
} from "./game.js";
import { button, byId, changesOf } from "./page.js";

const seatRows = [0, 1].map(seatRow);
let shown = {};

function seatRow(seat) {
  const [name, player, level] = [html("label", { for: `player-${seat}` }), ...["player", "level"].map(
    (what) => html("select", { id: `${what}-${seat}` }))];
  player.addEventListener("change", () => setSeat(seat, { player: player.value }));
  level.addEventListener("change", () => setSeat(seat, { level: Number(level.value) }));
  byId("seats").append(html("div", { class: "seat" }, name, player, level));
  return { name, player, level };
}

export function offerLevels(levels) {
  const words = (nodes) => (nodes === 1 ? "no search" : `${nodes.toLocaleString("en")} nodes`);
  for (const { level } of seatRows) {
    level.replaceChildren(...levels.map((nodes, i) => new Option(`Level ${i + 1}: ${words(nodes)}`, i + 1)));
  }
}

function showSeats() {
  seatRows.forEach(({ name, player, level }, seat) => {
    if (shown.opponents !== game.opponents) {
      const computers = game.opponents.map((each) => new Option(each.name, each.key));
      player.replaceChildren(new Option("A person", HUMAN), ...computers);
    }
    name.textContent = game.scene.colours[seat];
    level.setAttribute("aria-label", `${name.textContent}'s level`);
    // Setting a value that has not changed would disturb a list that is open.
    if (player.value !== game.seats[seat].player) player.value = game.seats[seat].player;
    if (level.value !== `${game.seats[seat].level}`) level.value = game.seats[seat].level;
    level.hidden = isHuman(seat) || player.value === "random";
  });
}

function status() {
  const { scene } = game;
  if (game.loading) return "Loading the rules…";
  return scene.end || `${scene.colours[scene.mover]} ${isThinking() ? "is thinking…" : "to move"}`;
}

function showMoveList() {
  const { played, ply } = game.scene;
  const list = byId("move-list");
  const focused = list.contains(document.activeElement);
  list.replaceChildren(...played.map(({ name, number }, index) => {
    const move = html("button", { type: "button", "data-ply": index + 1, tabindex: -1 }, name);
    return html("span", {}, ...(number ? [html("i", {}, number)] : []), move);
  }));
  const current = list.querySelector(`[data-ply="${ply}"]`);
  current?.setAttribute("aria-current", "step");
  if (focused) current?.focus({ preventScroll: true });
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
}

function moveButtons(moves) {
  return moves.map(({ move, view, added }) => {
    const element = button(view.name, () => play(move), { class: added ? "added" : "" });
    element.disabled = !isHuman(game.scene.mover);
    return element;
  });
}

// Moves with no place on the board, such as a pass, are always buttons.
function showLegalMoves() {
  const { legal } = game.scene;
  byId("other-moves").replaceChildren(...moveButtons(legal.filter(({ view }) => !view.cells.length)));
  byId("legal-count").textContent = `${legal.length} legal ${legal.length === 1 ? "move" : "moves"}`;
  byId("legal-moves").replaceChildren(...(byId("legal").open ? moveButtons(legal) : []));
  byId("legend").hidden = !legal.some((move) => move.added) || !isHuman(game.scene.mover);
}

function showRules() {
  const { setup } = game;
  document.title = `${setup.name} · ruleshift`;
  byId("legend-text").textContent = `A move that ${setup.parent} does not allow`;
  byId("changes").replaceChildren(...changesOf(setup));
  const topics = Object.entries(setup.topics);
  byId("topics").replaceChildren(...topics.flatMap(([topic, text]) => [html("dt", {}, topic), html("dd", {}, text)]));
  byId("flip").hidden = ["holes", "text"].includes(setup.board.style);
}

function show() {
  const { scene, setup, opponents } = game;
  if (!scene) return;
  byId("status").textContent = status();
  byId("tally").textContent = scene.tally;
  byId("patience").hidden = !game.loading;
  byId("undo").disabled = !scene.ply;
  // Against a person the computer needs the button only when it has been stopped.
  byId("pause").hidden = !isComputersTurn() || (isThinking() && isHuman(1 - scene.mover));
  byId("pause").textContent = isThinking() ? "Pause" : "Play on";
  showSeats();
  showLegalMoves();
  if (shown.scene !== scene) showMoveList();
  if (shown.setup !== setup) showRules();
  shown = { scene, setup, opponents };
}

byId("steps").append(...stepButtons(look));
byId("undo").addEventListener("click", undo);
byId("flip").addEventListener("click", flip);
byId("pause").addEventListener("click", () => setPaused(isThinking()));
byId("new-game").addEventListener("click", () => open({ rules: game.rules }));
byId("legal").addEventListener("toggle", showLegalMoves);
byId("move-list").addEventListener("click", ({ target }) => {
  if (target.dataset.ply) look(() => Number(target.dataset.ply));
});
byId("typing").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = byId("typed");
  if (typed.value.trim() && (await play(typed.value))) typed.value = "";
});
document.addEventListener("keydown", (event) => {
  const busy = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (busy || byId("play-view").hidden || event.altKey || event.ctrlKey || event.metaKey) return;
  if (STEP_KEYS[event.key]) look(STEP_KEYS[event.key]);
  else if (event.key.toLowerCase() === "u") undo();
  else if (event.key.toLowerCase() === "f") flip();
  else return;
  event.preventDefault();
});

watch(show);
