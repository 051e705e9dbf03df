// Keeping the sheet true to the work, and having the model answer it.

import { answerAll, endRun, isRunning } from "./asking.js";
import { keyOf } from "./carrying.js";
import { $ } from "./dom.js";
import { runLabel, showSource } from "./form.js";
import { isWaiting } from "./jobs.js";
import { goTo, select } from "./reviewing.js";
import { askJson } from "./server.js";
import { newSheet, spotsInTurn } from "./sheet.js";
import { conditionOf } from "./spots.js";
import { announce, state } from "./state.js";
import { report } from "./status.js";
import { deleteAnswers, saveWork } from "./storage.js";
import { showSummary } from "./summary.js";
import { showLines } from "./text-view.js";
import { plural } from "./wording.js";
import { sourceOf } from "./work.js";

const FEW_JOBS = 5; // after an edit or a reload, so many are answered without being asked for
const NOTHING = {
  gap: "No gaps found. Write ____ for a missing word, or name your text’s own marks in Settings.",
  restoration: "No restorations found. They stand in square brackets, as in me[ren]ti.",
  change: "No faults found.",
};

// The sheet of the work as it is now. It throws if the user turns to another work meanwhile.
export async function currentSheet() {
  const { work } = state;
  while (state.sheet?.revision !== work.revision) {
    const { revision } = work;
    const opened = await askJson("open", sourceOf(work));
    if (work !== state.work) throw new DOMException("Another work is open", "AbortError");
    if (revision === work.revision && state.sheet?.revision !== revision) adopt(opened);
  }
  return state.sheet;
}

export function adopt(opened) {
  const { work, model } = state;
  if (work.file !== null) work.text = opened.text ?? null;
  if (work.model?.fingerprint !== model.fingerprint) {
    work.model = model;
    state.answers.clear();
    deleteAnswers(work.id);
    saveWork(work);
  }
  showSheet(newSheet(work, opened, model, state.answers));
}

export function showSheet(sheet) {
  endRun();
  Object.assign(state, { sheet, current: null });
  $("work").hidden = !sheet;
  showSource(state.work, sheet);
  showLines(sheet);
  const [index, key] = state.work.place ?? [];
  select(sheet?.lines[index]?.spots.find((spot) => keyOf(spot) === key) ?? null);
  if (!sheet) return;
  showSummary(sheet);
  announce("sheet", sheet);
}

export async function run() {
  report("Reading the text…");
  const sheet = await currentSheet();
  report("You can choose among the results as they come.");
  if (!(await answerAll(sheet))) return;
  const spots = spotsInTurn(sheet);
  if (!state.current && spots.length)
    (document.activeElement === $("run") ? goTo : select)(spots[0]);
  reportEnd(sheet, spots);
}

export async function followEdit() {
  const [wasRunning, wasDone] = [isRunning(), state.sheet && !state.sheet.jobs.some(isWaiting)];
  const sheet = await currentSheet();
  if (wasRunning || (wasDone && isNearlyDone(sheet))) await run();
  else reportWaiting("");
}

export const isNearlyDone = (sheet) => sheet.jobs.filter(isWaiting).length <= FEW_JOBS;

export function reportWaiting(lead) {
  const isUnfinished = state.sheet?.jobs.some(isWaiting);
  report(`${lead} ${isUnfinished ? `“${runLabel(state.work)}” does the rest.` : ""}`.trim());
}

function reportEnd({ kind, opened }, spots) {
  if (opened.hint) $("settings").open = true;
  if (!spots.length) return report(opened.hint || NOTHING[kind], kind !== "change");
  if (spots.every((spot) => conditionOf(spot) === "left")) {
    const problem = spots[0].answer.problem ?? "it may be for another language";
    return report(`The model can read none of the ${kind}s: ${problem}`, true);
  }
  report(`Done: ${plural(spots.length, kind)}. ${opened.hint || "Choose one to see more."}`);
}
