// Starting a study of the edited rules, its progress, and the links to reports.

import { html } from "./board.js";
import { editedRules } from "./editor.js";
import { game, renewOpponents } from "./game.js";
import { byId, complain, notify, percent, sentence } from "./page.js";
import { ask } from "./server.js";

const POLL = 500;
let timer;

const reportLink = (number, text, attributes = {}) =>
  html("a", { href: `reports/${number}`, target: "_blank", ...attributes }, text);

export function showReports(titles) {
  const links = titles.flatMap((title, number) => (title === null ? [] : [reportLink(number, `Report: ${title}`)]));
  byId("reports").replaceChildren(...links);
}

function progress({ name, stage, fraction, seconds_left: left }) {
  const bar = html("progress", { "aria-label": `The study of ${name}`, ...(fraction && { value: fraction }) });
  const seconds = Math.round(left);
  const time = `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")} left`;
  const facts = [fraction && percent(fraction), left !== null && time, sentence(stage)];
  return [bar, html("p", {}, facts.filter(Boolean).join(" · "))];
}

function partsOf(study) {
  const lines = (kind) => study.messages.map((text) => html("p", { class: kind }, sentence(text)));
  switch (study.status) {
    case "running":
      return [...progress(study), ...lines("quiet")];
    case "done":
      return [
        reportLink(study.report, "Open the report", { class: "button primary" }),
        ...lines(""),
        html("p", { class: "quiet" }, `Its models now play. Everything is in ${study.folder}.`),
      ];
    case "stopped":
      return [html("p", {}, "Stopped. Starting it again goes on from here.")];
    default:
      return lines("problem");
  }
}

function show(study) {
  const running = study.status === "running";
  const title = study.name ? [html("h3", {}, study.name)] : [];
  byId("study").replaceChildren(...title, ...partsOf(study));
  byId("start-study").hidden = running;
  byId("stop-study").hidden = !running;
  clearTimeout(timer);
  if (running) timer = setTimeout(() => follow("study").catch(complain), POLL);
}

// Any answer may be the first to say that the study is done, even the one to Stop.
async function follow(question, form) {
  const study = await ask(question, form);
  if (study.status === "done") {
    showReports((await ask("contents")).reports);
    if (game.rules) await renewOpponents();
  }
  show(study);
}

export const resumeStudy = async () => show(await ask("study"));

byId("stop-study").addEventListener("click", () => follow("stop-study").catch(complain));
byId("order").addEventListener("submit", (event) => {
  event.preventDefault();
  notify("");
  follow("start-study", { rules: editedRules(), minutes: byId("minutes").valueAsNumber }).catch(complain);
});
