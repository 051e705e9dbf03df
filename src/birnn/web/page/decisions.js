// Every decision as a row of CSV, with the evidence that it was made on.

import { choiceOf, contextOf } from "./spots.js";

const CONTEXT = 30;
const HEADER =
  "id,line,start,end,before,original,after,decision,reading,source,score,note,parallels,model,time";
// A spreadsheet would take these for a formula, a number, a date or a truth value.
const NOT_PLAINLY_TEXT =
  /^\s*(?:[-+=@'＝＋－＠]|[^\p{L}]*\d|(?:true|false)\s*$|\p{L}{3,9}[-./ ]+\d+\s*$)/iu;

export function decisionsCsv(sheet) {
  const decided = sheet.lines
    .flatMap((line) => line.spots)
    .filter((spot) => choiceOf(spot)?.verdict);
  const rows = decided.map((spot) => rowOf(spot).map(cell).join(","));
  return `\ufeff${[HEADER, ...rows].join("\r\n")}\r\n`; // the mark tells Excel that it is UTF-8
}

function rowOf(spot) {
  const { verdict, reading, own, score, note, parallels, model, time } = choiceOf(spot);
  const [{ id, line }, [before, after]] = [spot.line.passage, contextOf(spot, CONTEXT)];
  const source = own?.includes(reading) ? "editor" : "model";
  const cited = parallels?.map((parallel) => `${parallel.id}: ${parallel.text}`).join(" | ");
  const rounded = score === null ? null : Number(score.toPrecision(4));
  const place = [id, line, spot.start, spot.end, before, spot.mark, after];
  return [...place, verdict, reading, source, rounded, note, cited, model, new Date(time)];
}

function cell(value) {
  if (typeof value !== "string") return value instanceof Date ? value.toISOString() : (value ?? "");
  return `"${NOT_PLAINLY_TEXT.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}
