// Corrections are spots that only the model's answer brings to light.

import { choiceOf, inTextOrder, newSpot } from "./spots.js";

const SAMPLE = 20_000; // characters, from which the server learns the scanner's faults

// One that was decided stays, whatever the model now says.
export function changesOf(line, proposed) {
  const spotOf = ({ start, end, score, text, reading = text }) => {
    const answer = { chosen: reading, score, candidates: [{ text: reading, score }] };
    return newSpot(line, "change", start, end, { answer });
  };
  const decided =
    line.laidOut?.filter(choiceOf) ?? Object.values(line.choices).filter(isChange).map(spotOf);
  const overlap = (a, b) => a.start === b.start || (a.start < b.end && b.start < a.end);
  const fresh = proposed.filter((change) => !decided.some((other) => overlap(change, other)));
  return [...decided, ...fresh.map(spotOf)].sort(inTextOrder);
}

const isChange = (choice) => choice.kind === "change";

// Each run of lines goes with its neighbours, since a sentence may go on in them.
export function correctingRequest(lines) {
  const [{ sheet }] = lines;
  const near = new Set(lines.flatMap(({ index }) => [index - 1, index, index + 1]));
  const sent = [...near].filter((index) => sheet.lines[index]);
  return {
    sample: (sheet.sample ??= sampleOf(sheet)),
    continuous: sheet.opened.is_plain,
    min_score: sheet.settings.min_score,
    texts: Object.fromEntries(sent.map((index) => [index, sheet.lines[index].passage.text])),
    wanted: lines.map((line) => line.index),
  };
}

function sampleOf(sheet) {
  const sample = [];
  for (let room = SAMPLE; room > 0 && sample.length < sheet.lines.length;) {
    const { characters } = sheet.lines[sample.length];
    sample.push(characters.slice(0, room).join(""));
    room -= characters.length + 1;
  }
  return sample;
}
