// A work is all that the user made: a text or a file, its settings, and the choices in it.

import { commonEnds } from "./carrying.js";

const MAX_FILE_MB = 20;
const LINE_END = /\r\n?|\n/g;

export function newWork(mode = "fill") {
  return {
    id: crypto.randomUUID(),
    name: "", // of its file
    file: null, // in base 64, until its text is edited
    text: "", // with its own line ends; null for a file that is no plain text
    revision: 0, // counts changes to the text and the settings
    settings: { mode },
    model: null, // that gives its answers, once the user has asked for any
    lines: [], // each passage's text and choices, as they were last read
    shelved: [], // lines with choices that have left the text, and may come back
    place: null, // of the spot that was last looked at
  };
}

export async function workOfFile(file, mode) {
  if (file.size > MAX_FILE_MB * 1e6) {
    throw new Error(`${file.name} is over ${MAX_FILE_MB} MB. The command line has no such limit.`);
  }
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file.slice(0, file.size, "application/octet-stream"));
  });
  const encoded = reader.result.split(",")[1] ?? "";
  return { ...newWork(mode), name: file.name, file: encoded, text: null };
}

export const titleOf = (work) => work.name || work.text.trim().slice(0, 40) || "Empty text";

// What the server opens: see sources.py.
export function sourceOf({ name, file, text, settings }) {
  const { mode, min_score, ...options } = settings;
  return { name: name || "the text", mode, options, ...(file === null ? { text } : { file }) };
}

// A text area makes every line end "\n". Lines keep the ends they had, and new ones get the first's.
export function withLineEnds(typed, before) {
  if (!before.includes("\r")) return typed;
  const [lines, ends] = [typed.split("\n"), before.match(LINE_END)];
  const [head] = commonEnds(before.split(LINE_END), lines);
  const added = lines.length - 1 - ends.length;
  const endOf = (at) => (at < head ? ends[at] : at - added >= head && ends[at - added]) || ends[0];
  return lines.map((line, at) => (at + 1 < lines.length ? line + endOf(at) : line)).join("");
}
