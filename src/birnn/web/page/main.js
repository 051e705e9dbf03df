// Starts the page, and joins its parts.

import "./downloads.js";
import { isRunning, stop } from "./asking.js";
import { $ } from "./dom.js";
import { settingsInForm, showSource } from "./form.js";
import { showPanel } from "./panel.js";
import { currentSheet, followEdit, reportWaiting, run } from "./reading.js";
import { askJson } from "./server.js";
import { on, state } from "./state.js";
import { report, reported } from "./status.js";
import { isUnsaved, openStorage, saveFile, saveWork } from "./storage.js";
import { showSummary } from "./summary.js";
import { paintLine } from "./text-view.js";
import { number, plural } from "./wording.js";
import { withLineEnds } from "./work.js";
import { reportModel, resume, showWorks } from "./works.js";

const PAUSE_MS = 400; // in typing, after which the text is read again

let pause = null;
let slowRequests = 0;

function edit(change) {
  const { work } = state;
  Object.assign(work, change, { revision: work.revision + 1 });
  saveWork(work);
  clearTimeout(pause);
  pause = setTimeout(
    reported(async () => {
      showWorks();
      if (work === state.work && work.model && state.sheet?.revision !== work.revision)
        await followEdit();
    }),
    PAUSE_MS,
  );
}

async function noticeModel(model) {
  const before = state.model;
  if (before?.fingerprint === model.fingerprint) return;
  state.model = model;
  $("model").textContent = `Model: ${model.name}${model.corpus && ` · Parallels: ${model.corpus}`}`;
  if (!state.sheet) return;
  state.work.revision += 1;
  await currentSheet();
  reportModel(before);
}

const showStop = () => ($("stop").hidden = !isRunning() && !slowRequests);

$("text").oninput = () => {
  const hadFile = state.work.file !== null;
  edit({ text: withLineEnds($("text").value, state.work.text), file: null });
  if (hadFile) saveFile(state.work);
};
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("source").requestSubmit();
};
$("source").onchange = (event) => {
  if (!event.target.name) return;
  edit({ settings: settingsInForm() });
  showSource(state.work, state.sheet);
};
$("source").onsubmit = (event) => {
  event.preventDefault();
  reported(run)();
};
$("stop").onclick = () => {
  stop();
  reportWaiting("Stopped.");
};

on("lines", (lines) => {
  const shown = [...lines].filter((line) => line.sheet === state.sheet);
  if (!shown.length) return;
  shown.forEach(paintLine);
  showSummary(state.sheet);
  showPanel();
});
on("progress", (progress) => {
  showStop();
  $("running").hidden = !progress;
  if (!progress) return;
  const { kind } = state.sheet;
  $("progress").value = progress.done / progress.total;
  $("count").textContent =
    `${number(progress.done)} of ${plural(progress.total, kind === "change" ? "character" : kind)}`;
});
on("slow", (isSlow) => {
  slowRequests += isSlow ? 1 : -1;
  showStop();
  if (isSlow) report("The server is slow to answer. You can wait, or stop; your work is kept.");
});
on("model", reported(noticeModel));
on("unsaved", () => ($("unsaved").hidden = false));

window.onfocus = () => askJson("model").then(reported(noticeModel), () => {}); // a stopped server can wait
window.onbeforeunload = (event) => {
  if (isUnsaved()) event.preventDefault();
};

await reported(async () => {
  const [model] = await Promise.all([askJson("model"), openStorage()]);
  await noticeModel(model);
  await resume(location.hash.slice(1));
  if (!state.sheet) $("text").focus();
})();
