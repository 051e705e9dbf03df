// Corrections are spots that only the model's answer brings to light.

import { choiceOf, inTextOrder, newSpot } from "./spots.js";

const SAMPLE = 20_000; // characters, from which the server learns the scanner's faults
const CONTEXT = 200;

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

// Each run of lines goes between its neighbours' edges, since a sentence may go on in them.
export function correctingRequest(lines) {
  const [{ sheet }] = lines;
  const part = (index, ...span) => sheet.lines[index]?.characters.slice(...span).join("") ?? "";
  const [texts, wanted] = [[], []];
  for (const [at, { index, passage }] of lines.entries()) {
    if (lines[at - 1]?.index !== index - 1) texts.push(part(index - 1, -CONTEXT));
    wanted.push(texts.push(passage.text) - 1);
    if (lines[at + 1]?.index !== index + 1) texts.push(part(index + 1, 0, CONTEXT), "");
  }
  sheet.sample ??= sampleOf(sheet);
  const { sample, opened, settings } = sheet;
  return { sample, continuous: opened.is_plain, min_score: settings.min_score, texts, wanted };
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
