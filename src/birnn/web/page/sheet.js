// A sheet is a work as the server read it: its lines, their spots, and the jobs that answer them.

import { carryChoices } from "./carrying.js";
import { jobsOf, recall } from "./jobs.js";
import { inTextOrder, newSpot } from "./spots.js";

const KINDS = { fill: "gap", review: "restoration", correct: "change" };

// `opened` is what sources.py describes.
export function newSheet(work, opened, model, answers) {
  carryChoices(
    work,
    opened.passages.map((passage) => passage.text),
  );
  const { revision, settings } = work;
  const sheet = { work, revision, settings, opened, model, answers, kind: KINDS[settings.mode] };
  sheet.isEdition = opened.notation.name !== "default";
  sheet.lines = opened.passages.map((passage, index) => newLine(sheet, passage, index));
  const jobs = sheet.lines.flatMap((line) => line.jobs);
  jobs.forEach(recall);
  sheet.jobs = jobs.filter((job) => job.kind === sheet.kind);
  return sheet;
}

function newLine(sheet, passage, index) {
  const line = {
    sheet,
    passage,
    index,
    label: sheet.opened.is_plain ? String(passage.line) : passage.id,
    characters: [...passage.text],
    choices: sheet.work.lines[index].choices,
  };
  const gaps = (sheet.kind === "gap" ? passage.gaps : []).map(
    ([start, end, shortest, longest, unit]) =>
      newSpot(line, "gap", start, end, { shortest, longest, unit }),
  );
  const restorations = (sheet.kind === "change" ? [] : passage.restorations).map(([start, end]) =>
    newSpot(line, "restoration", start, end),
  );
  line.spots = [...gaps, ...restorations].sort(inTextOrder);
  line.jobs = jobsOf(line, gaps, restorations);
  return line;
}

// Gaps come in the order of the text. Otherwise the least sure come first.
export function spotsInTurn(sheet) {
  const spots = sheet.lines
    .flatMap((line) => line.spots)
    .filter((spot) => spot.kind === sheet.kind);
  const sureness = ({ answer }) => (answer && answer.rank !== null ? answer.score : 2);
  return sheet.kind === "gap" ? spots : spots.sort((a, b) => sureness(a) - sureness(b));
}

export function problemsOf(line) {
  const left = line.spots.map((spot) => spot.answer?.problem).filter(Boolean);
  return [...new Set([...(line.sheet.kind === "change" ? [] : line.passage.unread), ...left])];
}
