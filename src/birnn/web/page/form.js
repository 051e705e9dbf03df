// The text area and the settings.

import { $ } from "./dom.js";

const RUN = {
  fill: "Fill the gaps",
  review: "Review the restorations",
  correct: "Correct the text",
};
const NOTATIONS = { default: "plain text", leiden: "Leiden", edcs: "EDCS" };
const PARSERS = { paragraphs: (value) => value === "true", min_score: Number };

export const runLabel = (work) => RUN[work.settings.mode];

export function settingsInForm() {
  const given = [...new FormData($("source"))].filter(([, value]) => value.trim());
  return Object.fromEntries(
    given.map(([name, value]) => [name, (PARSERS[name] ?? String)(value.trim())]),
  );
}

export function showSettings({ settings }) {
  for (const name of new Set(
    [...$("source").querySelectorAll("[name]")].map((field) => field.name),
  )) {
    $("source").elements[name].value = String(settings[name] ?? "");
  }
}

export function showSource(work, sheet) {
  $("run").textContent = runLabel(work);
  $("typed").hidden = work.text === null;
  // Setting it to what it has would lose the caret, and the browser's own undo.
  const typed = work.text?.replace(/\r\n?/g, "\n") ?? "";
  if ($("text").value !== typed) $("text").value = typed;
  $("read-as").textContent = sheet ? readAs(sheet) : "";
}

function readAs({ opened, work }) {
  const runsOn = opened.is_plain && opened.passages.some((passage) => /[\r\n]/.test(passage.text));
  const encoding =
    opened.encoding && !opened.encoding.startsWith("utf-8") && `in ${opened.encoding}`;
  const ways = [NOTATIONS[opened.notation.name], runsOn && "across line breaks", encoding];
  return `${work.name || "The text"} is read as ${ways.filter(Boolean).join(", ")}`;
}
