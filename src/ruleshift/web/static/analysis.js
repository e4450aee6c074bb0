// The value bar, the best lines, and the two heat maps, for the position that is shown.

import { drawBoard, html, toneOf } from "./board.js";
import { game, lineOf, play, watch } from "./game.js";
import { button, byId, percent, sentence } from "./page.js";
import { listen } from "./server.js";

const [wanted, analyst, panel] = ["analysing", "analyst", "insight"].map(byId);
let listening = new AbortController();
let asked = {};
let latest = null;

const shareOf = (value) => (value + 1) / 2;

function valueBar(value) {
  const { board } = game.setup;
  const { colours } = game.scene;
  const first = Math.round(100 * shareOf(value));
  const shares = [first, 100 - first];
  const parts = colours.map((colour, seat) => {
    const part = html("span", { class: toneOf(board, board.colours.indexOf(colour)) });
    part.style.flexGrow = shares[seat];
    return part;
  });
  const labels = colours.map((colour, seat) => html("span", {}, `${colour} ${shares[seat]}%`));
  const meter = { role: "meter", "aria-label": `${colours[0]}'s expected score`, "aria-valuenow": first };
  return html("div", { class: "value" }, html("p", {}, ...labels), html("div", { ...meter, class: board.style }, ...parts));
}

function bestLines(lines) {
  const { mover, colours } = game.scene;
  const rows = lines.map(({ move, names: [first, ...rest], value }) => {
    const score = html("b", {}, percent(shareOf(mover ? -value : value)));
    const row = html("span", {}, score, html("strong", {}, first), ` ${rest.join(" ")}`);
    return button(row, () => play(move), { title: `Play ${first}` });
  });
  return html("div", { class: "best" }, html("h3", {}, `Best lines, and ${colours[mover]}'s score`), ...rows);
}

function heatMap(title, leaning) {
  if (!leaning) return html("p", { class: "quiet" }, "Only a network has a first instinct. A study trains one.");
  const leaders = leaning.leaders.filter(([, share], place) => !place || share >= 0.005);
  const words = leaders.map(([name, share]) => `${name}:\u00a0${percent(share)}`).join(", ");
  const marks = leaning.favourite.length > 1 ? [leaning.favourite] : [];
  const options = { heat: leaning.heat, marks, flipped: game.flipped, label: `${title}: ${words}` };
  const { board } = game.setup;
  const picture = board.style === "text" ? [] : [drawBoard(board, game.scene.position, options)];
  return html("figure", {}, html("h3", {}, title), ...picture, html("figcaption", {}, words));
}

function draw() {
  const { value, lines, instinct, search, nodes } = latest;
  analyst.textContent = `${latest.analyst}, ${nodes.toLocaleString("en")} nodes`;
  const maps = [heatMap("First instinct", instinct), heatMap("After searching", search)];
  const bar = value === null ? [] : [valueBar(value)];
  panel.replaceChildren(...bar, bestLines(lines), html("div", { class: "maps" }, ...maps));
  panel.inert = false;
}

function say(text) {
  analyst.textContent = text;
  panel.replaceChildren();
}

async function analyse() {
  const { signal } = (listening = new AbortController());
  // The last position's analysis stays, greyed, so that the page does not jump.
  panel.inert = true;
  analyst.textContent = "Thinking…";
  try {
    for await (const insight of listen("analysis", lineOf(), signal)) {
      if (signal.aborted) return;
      latest = insight;
      draw();
    }
  } catch (error) {
    if (!signal.aborted) say(sentence(error.message));
  }
}

function refresh() {
  const { scene, opponents, flipped } = game;
  const now = { scene, opponents, flipped, wanted: wanted.checked };
  if (["scene", "opponents", "wanted"].some((key) => asked[key] !== now[key])) {
    listening.abort();
    latest = null;
    if (!wanted.checked || !scene) say("Who is ahead, the best lines, and where the computer looks.");
    else if (scene.result !== null) say(scene.end);
    else analyse();
  } else if (latest && asked.flipped !== flipped) draw();
  asked = now;
}

wanted.addEventListener("change", refresh);
watch(refresh);
