// A spot is a place to decide about or look at: a gap, a restoration or a change.
// Its `start` and `end` count the code points of its line, as the server does.

import { keyOf } from "./carrying.js";

export function newSpot(line, kind, start, end, more) {
  return { line, kind, start, end, mark: line.characters.slice(start, end).join(""), ...more };
}

export const choiceOf = (spot) => spot.line.choices[keyOf(spot)];

export const proposalOf = (spot) => spot.answer?.chosen ?? null;

// It names the spot's colour too.
export function conditionOf(spot) {
  const { kind, answer } = spot;
  if (kind === "restoration") {
    if (!answer) return spot.line.sheet.kind === kind ? "waiting" : "restored";
    return answer.rank === null ? "left" : answer.rank === 1 ? "restored" : "doubted";
  }
  const verdict = choiceOf(spot)?.verdict;
  if (verdict || !answer) return verdict ?? "waiting";
  return answer.problem ? "left" : proposalOf(spot) === null ? "open" : "proposed";
}

// What stands in the text for it, or null if the user's own characters do.
export function readingOf(spot) {
  const condition = conditionOf(spot);
  if (condition === "accepted") return choiceOf(spot).reading;
  return condition === "proposed" ? proposalOf(spot) : null;
}

// The user's own readings are listed even before the model has scored them.
export function candidatesOf(spot) {
  const { kind, answer } = spot;
  if (kind === "restoration") {
    if (!answer?.rank) return [];
    const editors = { ...answer, text: answer.reading, isEditors: true };
    return answer.rivals.toSpliced(answer.rank - 1, 0, editors);
  }
  const [listed, choice] = [answer?.candidates ?? [], choiceOf(spot)];
  const own = new Set([...(choice?.own ?? []), ...(choice?.verdict ? [choice.reading] : [])]);
  const unlisted = [...own].filter((text) => text && !listed.some((one) => one.text === text));
  return [...listed, ...unlisted.map((text) => ({ text, score: null }))];
}

// The text on either side of it.
export function contextOf({ line, start, end }, reach) {
  const [before, after] = [
    [Math.max(start - reach, 0), start],
    [end, end + reach],
  ];
  return [before, after].map((span) => line.characters.slice(...span).join(""));
}

export const inTextOrder = (a, b) =>
  a.line.index - b.line.index || a.start - b.start || a.end - b.end;
