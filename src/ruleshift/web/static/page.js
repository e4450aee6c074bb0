// What the parts of the page share. Text goes into the page as text, never as markup.

import { html } from "./board.js";

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;

export function button(content, act, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", act);
  return element;
}

/** As `replaceChildren`, but what has not changed stays, so the browser need not paint it again. */
export function renew(parent, children) {
  const unused = new Set(parent.children);
  const byMarkup = new Map([...unused].map((child) => [child.outerHTML, child]));
  const wanted = children.map((child) => {
    const same = byMarkup.get(child.outerHTML);
    return unused.delete(same) ? same : child;
  });
  unused.forEach((child) => child.remove());
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

export function notify(text) {
  byId("notice-text").textContent = text;
  byId("notice").hidden = !text;
}

/** The server's messages are written to follow "error: ". */
export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase());

export function complain(error) {
  if (error.name !== "AbortError") notify(sentence(error.message));
}

export function download(file, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The options of a list of games, in their groups. */
export function gameOptions(games) {
  return [...new Set(games.map((game) => game.group))].map((label) => {
    const members = games.filter((game) => game.group === label);
    return html("optgroup", { label }, ...members.map((game) => new Option(game.name, game.key)));
  });
}

/** What a variant changes, in the words of its rules. */
export function changesOf({ parent, differences }) {
  if (!parent) return [];
  if (!differences.length) return [html("p", { class: "quiet" }, `The same rules as ${parent}.`)];
  const rows = differences.flatMap(({ topic, parent: before, variant }) => [
    html("dt", {}, topic),
    html("dd", {}, variant ?? "No such rule."),
    ...(before ? [html("dd", { class: "quiet" }, `In ${parent}: ${before}`)] : []),
  ]);
  return [html("dl", { class: "changes" }, ...rows)];
}

// A reload loses nothing. Each tab has its own memory.
export const recall = (name) => JSON.parse(sessionStorage.getItem(name));
export const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));
