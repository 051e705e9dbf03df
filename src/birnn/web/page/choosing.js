// The user's choices. Each is kept before the server hears of it, so none depends on the server.

import { answer } from "./asking.js";
import { keyOf } from "./carrying.js";
import { isWaiting } from "./jobs.js";
import { candidatesOf, choiceOf } from "./spots.js";
import { announce } from "./state.js";
import { saveWork } from "./storage.js";

const BRACKETS = /[[\]⁅⁆]/g;

// `verdict` is "accepted" or "refused".
export async function decide(spot, verdict, reading) {
  const evidence = () => candidatesOf(spot).find((candidate) => candidate.text === reading);
  const { score = null, parallels, note } = evidence() ?? {};
  const [model, time] = [spot.line.sheet.model.name, new Date().toISOString()];
  await keep(spot, {
    own: choiceOf(spot)?.own,
    verdict,
    reading,
    score,
    parallels,
    note,
    model,
    time,
  });
  if (score === null && choiceOf(spot)?.time === time) {
    const { text, ...scored } = evidence() ?? {}; // it was chosen before its score came
    await keep(spot, { ...choiceOf(spot), ...scored });
  }
}

export const undo = (spot) => keep(spot, { own: choiceOf(spot)?.own });

export function addReading(spot, reading) {
  const choice = choiceOf(spot);
  return keep(spot, { ...choice, own: [...new Set([...(choice?.own ?? []), reading])] });
}

// In an edition, the gap has its own brackets.
export function tidied(typed, sheet) {
  const reading = typed.normalize("NFC");
  return sheet.isEdition ? reading.replace(BRACKETS, "") : reading;
}

async function keep(spot, choice) {
  const { line, kind, start, end } = spot;
  if (choice.verdict || choice.own) line.choices[keyOf(spot)] = { ...choice, kind, start, end };
  else delete line.choices[keyOf(spot)];
  saveWork(line.sheet.work);
  announce("lines", new Set([line]));
  if (kind !== "gap") return;
  const isAffected = (job) => job === spot.job || (job.kind === kind && job.answered);
  await answer(line.jobs.filter((job) => isAffected(job) && isWaiting(job)));
}
