// Getting answers: for a spot at once, and for a whole sheet a batch at a time.

import { isWaiting, keyOf, recall, requestFor } from "./jobs.js";
import { abortRequests, askJson } from "./server.js";
import { announce, state } from "./state.js";
import { saveAnswers } from "./storage.js";

// A server finishes the batch that it has, so this is about how long it takes to stop.
const BATCH_MS = 300;
const [FIRST_COST, MOST_COST] = [6, 96];

let run = null;

export const isRunning = () => run !== null;

export async function answer(jobs) {
  const missing = jobs.filter((job) => !recall(job));
  if (missing.length) {
    const { sheet } = missing[0].line;
    const keys = missing.map(keyOf);
    const { model, answers } = await askJson(...requestFor(missing));
    if (model.fingerprint !== sheet.model.fingerprint) {
      announce("model", model);
      throw new DOMException("Another model answered", "AbortError");
    }
    const entries = keys.map((key, at) => [key, answers[at]]);
    for (const entry of entries) sheet.answers.set(...entry);
    if (sheet.work === state.work) saveAnswers(sheet.work.id, entries);
    missing.forEach(recall);
  }
  announce("lines", new Set(jobs.map((job) => job.line)));
}

// Whether it came to the end. A later run takes an earlier one's place.
export async function answerAll(sheet) {
  const waiting = sheet.jobs.filter(isWaiting);
  const total = sum(sheet.jobs, "size");
  const own = (run = { total, done: total - sum(waiting, "size") });
  try {
    for (let cost = FIRST_COST; waiting.length && run === own;) {
      announce("progress", own);
      const [batch, start] = [take(waiting, cost), performance.now()];
      await answer(batch);
      const affordable = (sum(batch, "cost") * BATCH_MS) / (performance.now() - start + 1);
      cost = Math.min(affordable, 2 * cost, MOST_COST);
      own.done += sum(batch, "size");
    }
    return run === own;
  } finally {
    if (run === own) endRun();
  }
}

export function endRun() {
  run = null;
  announce("progress", null);
}

export function stop() {
  endRun();
  abortRequests();
}

const sum = (jobs, field) => jobs.reduce((total, job) => total + job[field], 0);

function take(jobs, most) {
  let [count, cost] = [1, jobs[0].cost];
  while (count < jobs.length && (cost += jobs[count].cost) <= most) count += 1;
  return jobs.splice(0, count);
}
