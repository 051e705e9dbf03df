// The works that this browser keeps, and turning from one to another. None is ever replaced.

import { answerAll, stop } from "./asking.js";
import { $, element } from "./dom.js";
import { showSettings } from "./form.js";
import { adopt, currentSheet, isNearlyDone, reportWaiting, run, showSheet } from "./reading.js";
import { askJson } from "./server.js";
import { on, state } from "./state.js";
import { report, reported } from "./status.js";
import { deleteWork, listWorks, loadWork, saveFile, saveWork } from "./storage.js";
import { newWork, sourceOf, titleOf, workOfFile } from "./work.js";

// The one with that id, or else the latest.
export async function resume(id) {
  const kept = (await loadWork(id)) ?? (await loadWork((await listWorks())[0]?.id ?? ""));
  turnTo(kept?.work ?? newWork(), kept?.answers);
  const before = state.work.model;
  if (!before) return;
  const sheet = await currentSheet();
  if (before.fingerprint === state.model.fingerprint && isNearlyDone(sheet)) await answerAll(sheet);
  reportModel(before, "Your work is as you left it.");
}

export function reportModel(before, otherwise) {
  const { name, fingerprint } = state.model;
  if (before.fingerprint === fingerprint) return reportWaiting(otherwise);
  const change =
    before.name === name
      ? "model or corpus has changed"
      : `model is now ${name}, not ${before.name}`;
  reportWaiting(`The server’s ${change}. Your choices are kept, and the old proposals are gone.`);
  $("status").classList.add("wrong");
}

export async function showWorks() {
  const works = await listWorks();
  const isKept = works.some((work) => work.id === state.work.id);
  const options = works.map((work) => element("option", { value: work.id }, titleOf(work)));
  $("works").replaceChildren(
    isKept ? "" : element("option", { value: state.work.id }, "New text"),
    ...options,
  );
  $("works").value = state.work.id;
  $("works").hidden = !works.length;
  $("forget").hidden = !isKept;
}

function turnTo(work, answers = new Map()) {
  stop();
  Object.assign(state, { work, answers });
  history.replaceState(null, "", `#${work.id}`);
  showSettings(work);
  showSheet(null);
  report("");
  showWorks();
  $("fields").disabled = false;
}

// A file that no setting would make readable leaves the page as it is.
async function openFile(file) {
  const work = await workOfFile(file, state.work.settings.mode);
  const keep = () => {
    saveFile(work);
    saveWork(work);
    turnTo(work);
  };
  report(`Opening ${file.name}…`);
  const opened = await askJson("open", sourceOf(work)).catch((error) => {
    if (error.namesSetting) keep();
    throw error;
  });
  keep();
  adopt(opened);
  $("run").focus();
  await run();
}

$("works").onchange = reported(() => resume($("works").value));
$("new").onclick = () => {
  turnTo(newWork(state.work.settings.mode));
  $("text").focus();
};
$("open").onclick = () => $("file").click();
$("file").onchange = reported(async () => {
  const [file] = $("file").files;
  $("file").value = "";
  if (file) await openFile(file);
});
$("forget").onclick = reported(async () => {
  const { work } = state;
  if (!confirm(`Delete “${titleOf(work)}” and your choices in it from this browser?`)) return;
  const deleted = deleteWork(work.id);
  turnTo(newWork());
  await deleted;
  report("Deleted.");
});
on(
  "changed elsewhere",
  reported((id) => (id === state.work?.id ? resume(id) : showWorks())),
);
