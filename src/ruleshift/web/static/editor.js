// The rules editor. The server checks the text as it is typed, and sends the new board.

import { drawBoard } from "./board.js";
import { game, open } from "./game.js";
import { byId, changesOf, complain, download, gameOptions, recall, remember, sentence } from "./page.js";
import { ask } from "./server.js";

const TYPING_PAUSE = 120;
const PARENT_LINE = /^[ \t]*parent[ \t]*=[ \t]*(["'])(.*?)\1.*$/m;
const [text, parents] = [byId("toml"), byId("parents")];
// The text as the page wrote it. Until the user changes that, another game may replace it.
let untouched = "";
let checking = new AbortController();
let name = "";
let timer, keysOf;

export const editedRules = () => ({ toml: text.value });

function setVerdict(problem) {
  byId("verdict").textContent = problem ? sentence(problem) : "These rules can be played.";
  byId("verdict").className = problem ? "problem" : "quiet";
  byId("preview").classList.toggle("stale", Boolean(problem));
  text.setAttribute("aria-invalid", Boolean(problem));
  byId("play-it").disabled = Boolean(problem);
}

async function check() {
  checking.abort();
  const { signal } = (checking = new AbortController());
  remember("draft", { text: text.value, untouched });
  parents.value = text.value.match(PARENT_LINE)?.[2] ?? "";
  showKeys(parents.value).catch(complain);
  try {
    const setup = await ask("setup", editedRules(), signal);
    byId("preview-name").textContent = name = setup.name;
    byId("preview-board").replaceChildren(drawBoard(setup.board, setup.position));
    byId("preview-changes").replaceChildren(...changesOf(setup));
    setVerdict(null);
  } catch (error) {
    if (!signal.aborted) setVerdict(error.message);
  }
}

async function showKeys(key) {
  if (key === keysOf) return;
  keysOf = key;
  const keys = key && (await ask("draft", { key })).keys;
  if (key === keysOf) byId("keys").textContent = keys;
}

function write(toml) {
  text.value = untouched = toml;
  return check();
}

function chooseParent() {
  const line = `parent = ${JSON.stringify(parents.value)}`;
  if (text.value === untouched) {
    const stem = parents.selectedOptions[0].text;
    return write(`name = ${JSON.stringify(`my-${stem}`)}\n${line}\n`);
  }
  text.value = PARENT_LINE.test(text.value) ? text.value.replace(PARENT_LINE, () => line) : `${line}\n${text.value}`;
  return check();
}

export function prepareEditor(games) {
  parents.replaceChildren(...gameOptions(games));
  ({ text: text.value, untouched } = recall("draft") ?? { text: "", untouched: "" });
}

/** Start from the game that is being played, unless that would lose the user's work. */
export async function enterEditor() {
  if (text.value !== untouched || !game.rules) return check();
  const toml = game.rules.toml ?? (await ask("draft", game.rules)).toml;
  return text.value === untouched ? write(toml) : check();
}

parents.addEventListener("change", chooseParent);
text.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(check, TYPING_PAUSE);
});
byId("save-rules").addEventListener("click", () => download(`${name || "my-game"}.toml`, text.value));
byId("play-it").addEventListener("click", async () => {
  if (await open({ rules: editedRules() })) location.hash = "play";
});
