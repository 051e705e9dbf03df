// The work on its way out: as its own file, on the clipboard, and as a table of decisions.

import { decisionsCsv } from "./decisions.js";
import { $, element } from "./dom.js";
import { currentSheet } from "./reading.js";
import { askFile } from "./server.js";
import { conditionOf, readingOf } from "./spots.js";
import { on, state } from "./state.js";
import { report, reported } from "./status.js";
import { sourceOf } from "./work.js";

async function writtenFile() {
  const { work, lines } = await currentSheet();
  const entries = lines.map((line) => [line.index, line.spots.flatMap(entryOf)]);
  const filled = Object.fromEntries(entries.filter(([, own]) => own.length));
  return askFile("write", { source: sourceOf(work), entries: filled });
}

// See writing.py.
function entryOf(spot) {
  const [reading, form] = [
    readingOf(spot),
    conditionOf(spot) === "proposed" && $("unreviewed").value,
  ];
  return reading === null || form === "omitted"
    ? []
    : [[spot.start, spot.end, reading, form === "marked"]];
}

function save(blob, word, suffix) {
  const [, stem, ownSuffix = ""] = (state.work.name || "text.txt").match(/^(.+?)(\.[^.]*)?$/s);
  const [href, download] = [URL.createObjectURL(blob), `${stem}-${word}${suffix ?? ownSuffix}`];
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  report(`Downloaded ${download}.`);
}

$("download").onclick = reported(async () => {
  save(await writtenFile(), state.sheet.kind === "change" ? "corrected" : "filled");
});
$("decisions").onclick = reported(async () => {
  // The choices can be rescued without a server.
  const sheet = await currentSheet().catch(() => state.sheet);
  save(new Blob([decisionsCsv(sheet)], { type: "text/csv" }), "decisions", ".csv");
});
$("copy").onclick = reported(async () => {
  // Safari lets a page copy only during the click, so the text is promised.
  const text = writtenFile().then((file) => new Blob([file], { type: "text/plain" }));
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ "text/plain": text })])]);
  report("Copied.");
});
on("sheet", ({ isEdition, opened }) => {
  $("copy").hidden = !opened.is_plain;
  // In an edition, a proposal without its mark would pass for the editor's.
  $("unmarked").disabled = isEdition;
  if (isEdition && $("unreviewed").value === "unmarked") $("unreviewed").value = "marked";
});
