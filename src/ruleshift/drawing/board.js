// Draws the views of views.py as SVG, one unit to a cell. board.css has the colours.
// Every name goes into the page as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const HEXAGON = "0,-.577 .5,-.289 .5,.289 0,.577 -.5,.289 -.5,-.289";
const FOOT = "M-28 38v-9h56v9z";
// In hundredths of a cell: the outline, then any lines within it.
const CHESS_PIECES = {
  pawn: ["M-23 38v-8c0-11 12-15 15-29h-9v-6h9a13 13 0 1 1 16 0h9v6h-9c3 14 15 18 15 29v8z"],
  rook: [
    FOOT + "M-21 29l5-8v-33l-9-8v-15h11v7h8v-7h12v7h8v-7h11v15l-9 8v33l5 8z",
    "M-15-12h30M-15 21h30",
  ],
  knight: [
    FOOT + "M-19 29c0-16 15-20 18-34c-6 6-12 5-20 14c-6 3-14-2-13-9l17-25l-1-13l11 8l5-9l5 10" +
      "c20 4 24 30 21 58z",
    "M-13-17l2-2",
  ],
  bishop: [
    FOOT + "M-16 29l5-13c-16-12-9-31 8-43a6 6 0 1 1 6 0c17 12 24 31 8 43l5 13z",
    "M-10 16h20M8-12l-9 13",
  ],
  queen: [
    FOOT + "M-22 29l-13-52l18 23l-1-33l12 29l6-35l6 35l12-29l-1 33l18-23l-13 52z",
    "M-23 19h46",
  ],
  king: [
    FOOT + "M-3-12v-13h-8v-7h8v-8h6v8h8v7h-8v13z" +
      "M-21 29v-9c-25-22-6-45 21-28c27-17 46 6 21 28v9z",
    "M-20 20h40M0-7v27",
  ],
};

function make(namespace, tag, attributes, children) {
  const element = namespace ? document.createElementNS(namespace, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const svg = (tag, attributes = {}, ...children) => make(SVG, tag, attributes, children);
export const html = (tag, attributes = {}, ...children) => make(null, tag, attributes, children);
export const at = ([x, y], ...children) =>
  svg("g", { transform: `translate(${x} ${y})` }, ...children);
export const disc = (r, kind) => svg("circle", { r, class: kind });
const box = (half, kind) =>
  svg("rect", { x: -half, y: -half, width: 2 * half, height: 2 * half, class: kind });

// Browsers round tiny font sizes, so text is set large and scaled down.
const words = (text, size, kind) =>
  svg("text", { class: kind, transform: `scale(${size / 100})`, dy: "0.35em" }, text);

function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [xs, ys].flatMap((v) => [Math.min(...v), Math.max(...v)]);
  return { left, right, top, bottom };
}

export function cellShape(board, kind, scale = 1) {
  if (board.style === "hexagons") {
    return svg("polygon", { points: HEXAGON, class: kind, transform: `scale(${scale})` });
  }
  return ["holes", "points"].includes(board.style) ? disc(0.44 * scale, kind) : box(scale / 2, kind);
}

// White moves first in chess, and the dark side does in the other games.
export const toneOf = (board, side) =>
  (side === 0) === (board.style === "chequered") ? "light" : "dark";

export function drawPiece(board, piece) {
  const tone = piece.side === null ? "neutral" : toneOf(board, piece.side);
  const group = svg("g", { class: `piece ${tone}` }, svg("title", {}, piece.name));
  if (Object.hasOwn(CHESS_PIECES, piece.shape)) {
    const [outline, inner = ""] = CHESS_PIECES[piece.shape];
    const paths = [svg("path", { d: outline }), svg("path", { d: inner, class: "inner" })];
    group.append(svg("g", { class: "figurine", transform: "scale(.01)" }, ...paths));
  } else if (piece.shape === "cross") {
    group.append(svg("path", { d: "M-.26-.26l.52 .52m0-.52l-.52 .52", class: "pen-cross" }));
  } else if (piece.shape === "ring") {
    group.append(disc(0.28, "pen-ring"));
  } else if (piece.shape === "block") {
    group.append(cellShape(board, "", 0.8));
  } else {
    group.append(disc(board.style === "points" ? 0.47 : 0.4, ""));
    if (piece.letter) group.append(words(piece.letter, 0.52, "initial"));
  }
  return group;
}

function drawGround(board, places) {
  const { left, right, top, bottom } = bounds(places);
  const [width, height] = [right - left + 1, bottom - top + 1];
  const ground = svg("rect", { x: left - 0.5, y: top - 0.5, width, height, class: "ground" });
  if (board.style !== "points") return board.style === "hexagons" ? [] : [ground];
  const rows = Array.from({ length: height }, (_, y) => `M${left} ${top + y}H${right}`);
  const columns = Array.from({ length: width }, (_, x) => `M${left + x} ${top}V${bottom}`);
  const lines = svg("path", { d: [...rows, ...columns].join(""), class: "lines" });
  const stars = starPoints(width, height).map(([x, y]) => at([left + x, top + y], disc(0.09, "star")));
  return [ground, lines, ...stars];
}

// Go's landmarks: four near the corners, the centre, and on a large board the middles of the sides.
function starPoints(width, height) {
  const smaller = Math.min(width, height);
  if (smaller < 7) return [];
  const inset = smaller < 13 ? 2 : 3;
  const lines = (size) => [inset, size - 1 - inset, ...(size % 2 ? [(size - 1) / 2] : [])];
  const wanted = (i, j) => smaller > 13 || (i === 2) === (j === 2);
  return lines(width).flatMap((x, i) => lines(height).flatMap((y, j) => (wanted(i, j) ? [[x, y]] : [])));
}

// The rhombus's four edges, each in the colour that must reach it. The cells cover their inner half.
function drawGoals(board, place) {
  const width = board.cells.filter(([, y]) => y === 0).length;
  const corners = [0, width - 1, board.cells.length - 1, board.cells.length - width];
  const outward = [[-1.17, -0.68], [0.39, -0.68], [1.17, 0.68], [-0.39, 0.68]];
  const inner = corners.map((cell) => board.cells[cell]);
  const outer = inner.map(([x, y], i) => [x + outward[i][0], y + outward[i][1]]);
  return corners.map((_, i) => {
    const next = (i + 1) % 4;
    const points = [inner[i], outer[i], outer[next], inner[next]].map(place).join(" ");
    return svg("polygon", { points, class: `goal ${i % 2 ? "light" : "dark"}` });
  });
}

function drawCells(board, places) {
  const { bottom } = bounds(board.cells);
  return board.cells.map(([x, y], cell) => {
    const shaded = board.style === "chequered" && (x + bottom - y) % 2 === 0;
    const shape = cellShape(board, shaded ? "cell shaded" : "cell");
    shape.dataset.cell = cell;
    shape.append(svg("title", {}, board.names[cell]));
    return at(places[cell], shape);
  });
}

// One hue from light to dark, with the figure written in, so that it also reads in grey.
function drawHeat(board, position, places, heat) {
  const most = Math.max(...heat.map(([, share]) => share), Number.MIN_VALUE);
  return heat.map(([cell, share]) => {
    const strength = share / most;
    // A disc on a point would pass for a stone.
    const patch = board.style === "points" ? box(0.4, "heat") : cellShape(board, "heat", 0.94);
    // A piece that would be captured shows through.
    if (position.cells[cell] !== ".") patch.setAttribute("fill-opacity", 0.72);
    patch.setAttribute("fill", `hsl(211 70% ${96 - 66 * strength}%)`);
    const percent = 100 * share;
    const figure = percent < 0.5 ? "" : percent.toFixed(0);
    const title = svg("title", {}, `${board.names[cell]}: ${percent.toFixed(1)}%`);
    return at(places[cell], title, patch, words(figure, 0.42, strength > 0.7 ? "on-dark" : ""));
  });
}

// An arrow for a move from cell to cell, and a diamond for a move to one cell.
function drawMark(places, cells) {
  const [from, to] = [places[cells[0]], places[cells.at(-1)]];
  if (cells.length === 1) {
    return at(to, svg("path", { d: "M0-.24l.24 .24l-.24 .24l-.24-.24z", class: "mark" }));
  }
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const neck = Math.hypot(dx, dy) - 0.55;
  const d = `M.1-.07H${neck}v-.14l.33 .21l-.33 .21v-.14H.1z`;
  const transform = `rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return at(from, svg("path", { d, transform, class: "mark" }));
}

function drawHand(board, held, side, [left, y], room) {
  const symbols = [...new Set(held)].filter((symbol) => board.pieces[symbol].side === side);
  const scale = Math.min(0.85, room / Math.max(symbols.length, 1));
  const tray = { x: left - 0.5, y: y - 0.44, width: room, height: 0.88, rx: 0.1, class: "tray" };
  const pieces = symbols.map((symbol, index) => {
    const count = [...held].filter((each) => each === symbol).length;
    const parts = [box(0.5, "slot"), drawPiece(board, board.pieces[symbol])];
    if (count > 1) parts.push(at([0.38, 0.3], disc(0.2, "count"), words(`${count}`, 0.3, "")));
    const shrunk = svg("g", { transform: `scale(${scale})`, "data-hand": symbol }, ...parts);
    return at([left + index * scale, y], shrunk);
  });
  return [svg("rect", tray), ...pieces];
}

function describe(board, position) {
  const lists = Object.entries(board.pieces).flatMap(([symbol, piece]) => {
    const names = board.names.filter((_, cell) => position.cells[cell] === symbol);
    return names.length ? [`${piece.name}: ${names.join("; ")}.`] : [];
  });
  return lists.join(" ") || "An empty board.";
}

/** A function from a point of the board to its place in the picture. */
export function placer(board, flipped) {
  const { left, right, top, bottom } = bounds(board.cells);
  // Stones must go on falling downwards.
  if (!flipped || board.style === "holes") return ([x, y]) => [x, y];
  // Labels keep to their edges where they can, so that flipping does not shift the board.
  const turn = (value, low, high) =>
    board.style !== "hexagons" && (value < low || value > high) ? value : low + high - value;
  return ([x, y]) => [turn(x, left, right), turn(y, top, bottom)];
}

function drawPicture(board, position, { last = [], marks = [], heat = [], flipped = false }) {
  const rim = bounds(board.cells);
  const place = placer(board, flipped);
  const places = board.cells.map(place);
  const pieces = [...position.cells].flatMap((symbol, cell) => {
    if (symbol === ".") return [];
    const piece = drawPiece(board, board.pieces[symbol]);
    piece.dataset.piece = cell;
    return [at(places[cell], piece)];
  });
  const layers = [
    ...drawGround(board, places),
    ...(board.goals ? drawGoals(board, place) : []),
    ...drawCells(board, places),
    ...board.labels.map((label) => at(place(label), words(label[2], 0.34, "label"))),
    ...last.map((cell) => at(places[cell], cellShape(board, "last", 0.94))),
    ...pieces,
    ...(board.style === "chequered" ? [] : last.map((c) => at(places[c], disc(0.1, "latest")))),
    ...drawHeat(board, position, places, heat),
    ...marks.filter((cells) => cells.length).map((cells) => drawMark(places, cells)),
  ];
  const frame = bounds([...places, ...board.labels.map(place)]);
  for (const side of board.hands ? [0, 1] : []) {
    const below = (side === 0) !== flipped;
    const y = below ? (frame.bottom += 0.7) : (frame.top -= 1.05);
    layers.push(...drawHand(board, position.extra, side, [rim.left, y], rim.right - rim.left + 1));
  }
  const pad = board.goals ? 1.25 : 0.6;
  const size = [frame.right - frame.left + 2 * pad, frame.bottom - frame.top + 1.4];
  const viewBox = [frame.left - pad, frame.top - 0.7, ...size].join(" ");
  const picture = svg("svg", { viewBox, role: "img", class: board.style }, ...layers);
  picture.style.maxWidth = `calc(${size[0]} * var(--cell, 3.6rem))`;
  return picture;
}

/**
 * A position, as an element. Each cell's shape has its index as `data-cell`, each piece on the board
 * has that index as `data-piece`, and each kind of piece in hand has its symbol as `data-hand`.
 * options: last (cells), marks (a list of moves' cells), heat ([cell, share] pairs), flipped, label.
 */
export function drawBoard(board, position, options = {}) {
  const holder = html("div", { class: "rs-board" });
  if (board.style !== "text") {
    const picture = drawPicture(board, position, options);
    picture.setAttribute("aria-label", options.label ?? describe(board, position));
    holder.append(picture);
  }
  if (position.extra && !board.hands) holder.append(html("pre", {}, position.extra));
  return holder;
}

/** The start of a GameView, and the position after each step. */
export function positionsOf(game) {
  const positions = [game.start];
  for (const [, , changed, symbols, extra] of game.steps) {
    const before = positions.at(-1);
    const cells = [...before.cells];
    changed.forEach((cell, index) => (cells[cell] = symbols[index]));
    positions.push({ cells: cells.join(""), extra: extra ?? before.extra });
  }
  return positions;
}

function caption(game, ply) {
  const marked = game.marked.includes(ply - 1) ? " \u25c6" : "";
  const total = game.steps.length;
  const move = ply ? `Move ${ply} of ${total}: ${game.steps[ply - 1][0]}${marked}` : "The start";
  return ply === total && game.end ? `${move} \u00b7 ${game.end}` : move;
}

function button(name, path, act) {
  const icon = svg("svg", { viewBox: "0 0 12 12", "aria-hidden": true }, svg("path", { d: path }));
  const element = html("button", { type: "button", "aria-label": name, title: name }, icon);
  element.addEventListener("click", act);
  return element;
}

/** By key: from the ply that is shown to the one that is wanted, which may lie past an end. */
export const STEP_KEYS = {
  Home: () => 0,
  ArrowLeft: (ply) => ply - 1,
  ArrowRight: (ply) => ply + 1,
  End: () => Infinity,
};

/** Four buttons, each of which calls `go` with one of STEP_KEYS. */
export const stepButtons = (go) => [
  button("Go to the start", "M3 2v8M9 2L5 6l4 4", () => go(STEP_KEYS.Home)),
  button("Previous move", "M8 2L4 6l4 4", () => go(STEP_KEYS.ArrowLeft)),
  button("Next move", "M4 2l4 4l-4 4", () => go(STEP_KEYS.ArrowRight)),
  button("Go to the end", "M9 2v8M3 2l4 4l-4 4", () => go(STEP_KEYS.End)),
];

/** A game to step through with buttons, a slider, the arrow keys, Home and End. */
export function stepper(board, game, { ply = game.steps.length, label = "A game" } = {}) {
  const positions = positionsOf(game);
  const total = game.steps.length;
  const stage = html("div");
  const status = html("p", { class: "rs-status", "aria-live": "polite" });
  const slider = html("input", { type: "range", min: 0, max: total, "aria-label": "Move" });
  let flipped = false;

  function show(wanted) {
    ply = Math.max(0, Math.min(wanted, total));
    const last = ply ? game.steps[ply - 1][1] : [];
    const marks = game.marked.includes(ply - 1) ? [last] : [];
    stage.replaceChildren(drawBoard(board, positions[ply], { last, marks, flipped }));
    slider.value = ply;
    slider.setAttribute("aria-valuetext", (status.textContent = caption(game, ply)));
  }

  const controls = stepButtons((step) => show(step(ply)));
  controls.splice(2, 0, slider);
  if (game.marked.length) {
    const next = () => show(1 + (game.marked.find((each) => each >= ply) ?? game.marked[0]));
    controls.push(button("Next marked move", "M6 2l4 4l-4 4l-4-4z", next));
  }
  if (board.style === "chequered") {
    const flip = () => {
      flipped = !flipped;
      show(ply);
    };
    controls.push(button("Flip the board", "M4 10V2L2 4M8 2v8l2-2", flip));
  }
  const moves = game.steps.map(([name], index) => name + (game.marked.includes(index) ? "\u25c6" : ""));
  const whole = html(
    "div",
    { class: "rs-stepper", role: "group", tabindex: 0, "aria-label": label },
    stage,
    html("div", { class: "rs-controls" }, ...controls),
    status,
    html("p", { class: "rs-moves" }, moves.join(" ")),
  );
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  whole.addEventListener("keydown", (event) => {
    const step = STEP_KEYS[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(step(ply));
  });
  show(ply);
  return whole;
}

/** Replace each script of JSON that names its board in `data-board` with its figure. */
export function drawFigures(root) {
  for (const source of root.querySelectorAll("script[data-board]")) {
    const board = JSON.parse(document.getElementById(source.dataset.board).textContent);
    const { game, position, ...given } = JSON.parse(source.textContent);
    const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
    source.replaceWith(game ? stepper(board, game, options) : drawBoard(board, position, options));
  }
}
