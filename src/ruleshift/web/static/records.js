// Loading and saving positions and games. The server reads and writes them.

import { game, isHuman, lineOf, open, watch } from "./game.js";
import { byId, complain, download, notify, sentence } from "./page.js";
import { ask } from "./server.js";

const MOST_BYTES = 2_000_000;
// By a file's first two bytes. Windows saves "Unicode" text so.
const ENCODINGS = { "255,254": "utf-16le", "254,255": "utf-16be" };
let next = null;

async function load(text, index = 0) {
  const { line, notes, more } = await ask("load", { rules: game.rules, text, index });
  // A record is there to be looked at, so the computer does not play on unasked.
  if (!line || (await open(line, { paused: line.moves.length > 0 }))) notify(sentence(notes.join(" ")));
  next = () => load(text, index + 1);
  byId("next-record").hidden = !more;
}

async function loadFile() {
  const [file] = byId("file").files;
  byId("file").value = "";
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 2 MB. Paste one of its games instead.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  await load(new TextDecoder(ENCODINGS[bytes.slice(0, 2).join()] ?? "utf-8").decode(bytes));
}

function playerName({ player, level }, seat) {
  if (isHuman(seat)) return "?";
  const { name } = game.opponents.find(({ key }) => key === player);
  return player === "random" ? name : `${name}, level ${level}`;
}

async function save() {
  const { file, text } = await ask("save", { ...lineOf(), ply: null, players: game.seats.map(playerName) });
  download(file, text);
}

async function copy() {
  byId("fen").select();
  await navigator.clipboard.writeText(game.scene.fen);
}

const on = (id, event, act) => byId(id).addEventListener(event, () => act().catch(complain));
on("load", "click", () => load(byId("pasted").value));
on("next-record", "click", () => next());
on("file", "change", loadFile);
on("save", "click", save);
on("copy", "click", copy);
byId("open").addEventListener("click", () => byId("file").click());

watch(() => {
  if (!game.scene) return;
  byId("fen").value = game.scene.fen;
  byId("save").textContent = `Save ${game.setup.format}`;
});
