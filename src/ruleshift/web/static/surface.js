// The board under the user's hand: clicks, drags and keys become one of the scene's legal moves.
// A spot is a cell's index, or the symbol of a piece in hand.

import { at, cellShape, disc, drawBoard, drawPiece, html, placer, svg } from "./board.js";
import { game, isHuman, play, watch } from "./game.js";
import { button, byId, renew } from "./page.js";

const DRAG_PIXELS = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [holder, chooser] = [byId("board"), byId("chooser")];
const hints = svg("g", { class: "hints" });
const ghost = svg("g", { class: "ghost" });

let shown = {};
let board, picture, places;
let legal = [];
let selected = null;
let cursor = null;
let press = null;

const sourceOf = ({ view }) => view.held ?? (view.cells.length > 1 ? view.cells[0] : null);
const movesFrom = (source) => legal.filter((move) => move.view.cells.length && sourceOf(move) === source);
const isSource = (spot) => spot !== null && movesFrom(spot).length > 0;
const movesTo = (moves, cell) =>
  moves.filter(({ view }) => view.cells.at(-1) === cell || view.also.includes(cell));
const symbolAt = (spot) => (typeof spot === "string" ? spot : game.scene.position.cells[spot]);
const diamond = (r) => svg("path", { d: `M0 ${-r}L${r} 0L0 ${r}L${-r} 0z`, class: "mark added" });

function elementAt(spot) {
  const key = typeof spot === "string" ? "hand" : "piece";
  return [...picture.querySelectorAll(`[data-${key}]`)].find((each) => each.dataset[key] === `${spot}`);
}

function placeOf(spot) {
  if (typeof spot === "number") return places[spot];
  const { e, f } = elementAt(spot).parentNode.transform.baseVal[0].matrix;
  return [e, f];
}

// ---- Drawing

function show() {
  const { scene, flipped } = game;
  if (!scene) return;
  const active = isHuman(scene.mover) && !game.loading;
  if (shown.scene !== scene || shown.flipped !== flipped || shown.active !== active) {
    const replied = shown.scene?.ply === scene.ply - 1 && !shown.active;
    if (board !== game.setup.board) cursor = picture = null;
    shown = { scene, flipped, active };
    board = game.setup.board;
    legal = active ? scene.legal : [];
    selected = press = null;
    closeChooser();
    redraw(drawBoard(board, scene.position, { last: scene.last, flipped }));
    holder.classList.toggle("draggable", legal.some((move) => sourceOf(move) !== null));
    places = board.cells.map(placer(board, flipped));
    if (replied) slide(scene.last);
  }
  dropGhost();
  drawHints();
}

function redraw(drawing) {
  const fresh = drawing.querySelector("svg");
  if (!picture) {
    holder.replaceChildren(drawing);
    picture = fresh;
    return picture?.append(hints, ghost);
  }
  renew(picture, [...fresh.children, hints, ghost]);
  for (const name of ["viewBox", "aria-label"]) {
    if (picture.getAttribute(name) !== fresh.getAttribute(name)) picture.setAttribute(name, fresh.getAttribute(name));
  }
  picture.nextElementSibling?.remove();
  picture.after(...drawing.querySelectorAll("pre"));
}

function slide([from, to]) {
  if (to === undefined || matchMedia("(prefers-reduced-motion)").matches) return;
  const [dx, dy] = [0, 1].map((axis) => places[from][axis] - places[to][axis]);
  elementAt(to)?.animate({ translate: [`${dx}px ${dy}px`, "0 0"] }, { duration: 160, easing: "ease-out" });
}

function drawHints() {
  const targetsOf = (moves) => new Set(moves.map(({ view }) => view.cells.at(-1)));
  const added = targetsOf(movesFrom(selected).filter((move) => move.added));
  const dots = [...targetsOf(movesFrom(selected))].map((cell) => {
    const taken = symbolAt(cell) !== ".";
    const dot = taken ? disc(0.44, "target taken") : disc(selected === null ? 0.07 : 0.14, "target");
    return at(places[cell], added.has(cell) ? diamond(0.22) : dot);
  });
  // A piece that has one of the variant's own moves says so before it is picked up.
  const sources = new Set(legal.filter((move) => move.added).map(sourceOf));
  const badges = [...sources].filter((source) => source !== null && selected === null).map((source) => {
    const [x, y] = placeOf(source);
    return at([x + 0.32, y - 0.32], diamond(0.13));
  });
  const frame = (spot, kind) => (spot === null ? [] : [at(placeOf(spot), cellShape(board, kind, 0.92))]);
  renew(hints, [...frame(selected, "selected"), ...dots, ...badges, ...frame(cursor, "cursor")]);
}

function dropGhost() {
  ghost.replaceChildren();
  picture?.querySelector(".lifted")?.classList.remove("lifted");
}

// ---- Choosing

function select(spot) {
  selected = spot;
  dropGhost();
  drawHints();
}

/** byKey: with nothing selected, a cell also offers whatever can be dropped on it. */
function choose(spot, byKey = false) {
  const drops = byKey && selected === null ? legal.filter(({ view }) => view.held) : [];
  const moves = movesTo([...movesFrom(selected), ...drops], spot);
  if (moves.length) offer(moves);
  else select(spot !== selected && isSource(spot) ? spot : null);
}

function offer(moves) {
  if (moves.length === 1) return play(moves[0].move);
  const choices = moves.map(({ move, view, added }) => {
    const piece = board.pieces[view.becomes ?? view.held];
    const face = piece ? [svg("svg", { viewBox: "-.5 -.5 1 1" }, drawPiece(board, piece))] : [];
    const content = html("span", { class: "rs-board" }, ...face, view.name);
    const label = piece ? `${piece.name}, ${view.name}` : view.name;
    return button(content, () => play(move), { "aria-label": label, class: added ? "added" : "" });
  });
  dropGhost();
  chooser.replaceChildren(html("div", {}, ...choices));
  chooser.hidden = false;
  choices[0].focus();
}

function closeChooser() {
  const focused = chooser.contains(document.activeElement) && document.activeElement.matches(":focus-visible");
  chooser.hidden = true;
  if (focused) holder.focus();
}

function cancel() {
  closeChooser();
  press = null;
  select(null);
}

// ---- The pointer

function pointOf({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
  return [x, y];
}

// The nearest spot, so that a finger between two points still means one of them.
function spotAt([x, y]) {
  const spots = [...places.keys(), ...new Set(board.hands ? game.scene.position.extra : "")];
  const offsets = spots.map(placeOf).map(([sx, sy]) => [Math.abs(sx - x), Math.abs(sy - y)]);
  const distances = offsets.map((offset) => Math.hypot(...offset));
  const nearest = distances.indexOf(Math.min(...distances));
  return Math.max(...offsets[nearest]) < 0.6 ? spots[nearest] : null;
}

function hover(point) {
  const spot = spotAt(point);
  const [move] = movesTo(movesFrom(selected), spot);
  holder.classList.toggle("pointing", Boolean(move) || isSource(spot));
  ghost.replaceChildren(...(move ? [at(places[move.view.cells.at(-1)], cellShape(board, "aim", 0.92))] : []));
}

holder.addEventListener("pointerdown", (event) => {
  if (!picture || event.button !== 0 || !event.isPrimary) return;
  press = { spot: spotAt(pointOf(event)), x: event.clientX, y: event.clientY, dragging: false };
  holder.setPointerCapture(event.pointerId);
});

// After a click, the arrow keys still step through the game. Only Tab gives them to the board.
holder.addEventListener("mousedown", (event) => {
  if (!picture) return;
  event.preventDefault();
  document.activeElement.blur();
});

holder.addEventListener("pointermove", (event) => {
  if (!picture || !event.isPrimary) return;
  if (!press) return hover(pointOf(event));
  const far = Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
  if (!press.dragging && far && isSource(press.spot)) {
    press.dragging = true;
    select(press.spot);
    elementAt(press.spot)?.classList.add("lifted");
  }
  const piece = press.dragging && board.pieces[symbolAt(press.spot)];
  if (piece) ghost.replaceChildren(at(pointOf(event), drawPiece(board, piece)));
});

holder.addEventListener("pointerup", (event) => {
  if (!press || !event.isPrimary) return;
  const [{ spot: from, dragging }, to] = [press, spotAt(pointOf(event))];
  press = null;
  const moves = dragging ? movesTo(movesFrom(from), to) : [];
  if (moves.length) offer(moves);
  else if (dragging) select(to === from ? from : null);
  else if (to === from) choose(to);
});

// Otherwise the tap that opens the chooser would go on to click the button under the finger.
holder.addEventListener("touchend", (event) => chooser.hidden || event.preventDefault());
holder.addEventListener("pointercancel", cancel);
holder.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && dropGhost());
chooser.addEventListener("pointerdown", (event) => event.target === chooser && cancel());
chooser.addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancel();
  if (event.key === "ArrowLeft") event.target.previousElementSibling?.focus();
  if (event.key === "ArrowRight") event.target.nextElementSibling?.focus();
  event.stopPropagation();
});

// ---- The keyboard

function moveCursor(cell) {
  cursor = cell;
  const piece = board.pieces[symbolAt(cell)];
  byId("spoken").textContent = `${board.names[cell]}, ${piece?.name ?? "empty"}`;
  drawHints();
}

/** The nearest cell in a direction. On hexagons, up and down zigzag. */
function neighbour([dx, dy]) {
  const [x, y] = places[cursor];
  const lean = Math.round(y / 0.866) % 2 ? 0.01 : -0.01;
  const costs = places.map(([px, py]) => {
    const [along, across] = [(px - x) * dx + (py - y) * dy, (px - x) * Math.abs(dy) + (py - y) * Math.abs(dx)];
    return along > Math.abs(across) ? along + 2 * Math.abs(across + lean) : Infinity;
  });
  const least = Math.min(...costs);
  return least < Infinity ? costs.indexOf(least) : cursor;
}

const firstCursor = () => cursor ?? legal.find(({ view }) => view.cells.length)?.view.cells[0] ?? 0;

holder.addEventListener("focus", () => picture && moveCursor(firstCursor()));
holder.addEventListener("keydown", (event) => {
  if (!picture || event.altKey || event.ctrlKey || event.metaKey) return;
  cursor = firstCursor();
  if (ARROWS[event.key]) moveCursor(neighbour(ARROWS[event.key]));
  else if (event.key === "Enter" || event.key === " ") choose(cursor, true);
  else if (event.key === "Escape") cancel();
  else return;
  event.preventDefault();
  event.stopPropagation();
});

watch(show);
