// The game being played, and the computer's turns. The page knows no rules: every change is a
// question to the server, and its answer is the next scene.

import { complain, notify } from "./page.js";
import { ask } from "./server.js";

export const HUMAN = "human";
// In milliseconds. A move that came at once would hide the one before it.
const LEAST_WAIT = 250;
const LEAST_WAIT_WHEN_WATCHING = 500;

export const game = {
  rules: null,
  setup: null,
  start: null,
  scene: null,
  opponents: [],
  seats: [{ player: HUMAN, level: 4 }, { player: null, level: 4 }],
  flipped: false,
  paused: false,
  loading: false,
};

const listeners = [];
let queue = Promise.resolve();
let thinking = new AbortController();

export const watch = (listener) => listeners.push(listener);
export const announce = () => listeners.forEach((listener) => listener());
export const movesOf = () => game.scene.played.map((played) => played.move);
export const lineOf = () => ({ rules: game.rules, start: game.start, moves: movesOf(), ply: game.scene.ply });
export const isHuman = (seat) => game.seats[seat].player === HUMAN;
export const isComputersTurn = () => game.scene.result === null && !isHuman(game.scene.mover);
export const isThinking = () =>
  isComputersTurn() && !game.paused && game.scene.ply === game.scene.played.length;

/** Changes happen one at a time, each on what the last one left. Resolves to whether it worked. */
function change(work) {
  queue = queue.then(async () => {
    thinking.abort();
    let worked = true;
    try {
      await work();
    } catch (error) {
      complain(error);
      worked = false;
    }
    game.loading = false;
    announce();
    if (game.scene && isThinking()) think();
    return worked;
  });
  return queue;
}

async function go(moves, ply = null) {
  game.scene = await ask("scene", { rules: game.rules, start: game.start, moves, ply });
}

async function think() {
  const { signal } = (thinking = new AbortController());
  const { scene } = game;
  const wait = isHuman(1 - scene.mover) ? LEAST_WAIT : LEAST_WAIT_WHEN_WATCHING;
  try {
    const reply = ask("reply", { ...lineOf(), ...game.seats[scene.mover] }, signal);
    const [{ move }] = await Promise.all([reply, new Promise((done) => setTimeout(done, wait))]);
    if (!signal.aborted) change(() => scene === game.scene && isThinking() && advance(move));
  } catch (error) {
    if (signal.aborted) return;
    complain(error);
    setPaused(true);
  }
}

// If the server refuses the move, as at the limit on a game's length, play stays paused.
async function advance(move) {
  game.paused = true;
  await go([...movesOf(), move]);
  game.paused = false;
}

function seatOpponents(opponents, keepChoices) {
  game.opponents = opponents;
  for (const seat of game.seats) {
    const known = keepChoices && opponents.some(({ key }) => key === seat.player);
    if (seat.player !== HUMAN && !known) seat.player = opponents[0].key;
  }
}

/** Begin a game, or take up a line. more: what else to set, such as `paused`. */
export function open({ rules, start, moves = [], ply = null }, more = {}) {
  return change(async () => {
    const same = JSON.stringify(rules) === JSON.stringify(game.rules);
    game.loading = !same;
    announce();
    const setup = await ask("setup", rules);
    start ??= setup.start;
    const scene = await ask("scene", { rules, start, moves, ply });
    const opponents = await ask("opponents", rules);
    Object.assign(game, { rules, setup, start, scene, paused: false }, more);
    seatOpponents(opponents, same || "seats" in more);
    game.flipped = more.flipped ?? facesSecondSeat();
    notify("");
  });
}

const facesSecondSeat = () => game.setup.board.style === "chequered" && isHuman(1) && !isHuman(0);

/** The user's move, in any notation that the server reads. */
export function play(move) {
  const { scene } = game;
  return change(async () => {
    // A move belongs to the scene that it was chosen in, so a double click plays once.
    if (scene !== game.scene) return;
    await go([...movesOf().slice(0, scene.ply), move]);
    game.paused = false;
    notify("");
  });
}

/** Look at another position of the game. wanted: a function of the ply that is shown. */
export function look(wanted) {
  return change(() => {
    const { ply, played } = game.scene;
    return go(movesOf(), Math.max(0, Math.min(wanted(ply), played.length)));
  });
}

/** Take back moves until it is a person's turn again; or one, if nobody plays. */
export function undo() {
  return change(async () => {
    const before = game.scene.played.slice(0, game.scene.ply);
    if (!before.length) return;
    const own = before.findLastIndex((played) => isHuman(played.seat));
    await go(movesOf().slice(0, own < 0 ? before.length - 1 : own));
    game.paused = own < 0;
  });
}

/** Playing on from an earlier position drops the moves after it. */
export function setPaused(paused) {
  return change(async () => {
    game.paused = paused;
    const { ply, played } = game.scene;
    if (!paused && ply < played.length) await go(movesOf().slice(0, ply));
  });
}

export function setSeat(seat, choice) {
  return change(() => {
    Object.assign(game.seats[seat], choice);
    if (choice.player && isHuman(0) !== isHuman(1)) game.flipped = facesSecondSeat();
  });
}

/** A study has made new models, and the best takes over. */
export function renewOpponents() {
  return change(async () => {
    const opponents = await ask("opponents", game.rules);
    seatOpponents(opponents, opponents[0].key === game.opponents[0].key);
  });
}

export function flip() {
  game.flipped = !game.flipped;
  announce();
}
