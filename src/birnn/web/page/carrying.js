// Choices follow their lines through an edit. A line is {text, choices, index}.

const TOUCHED_LINES = 2; // one keystroke changes no more

// How many items two lists share at their starts, and then at their ends.
export function commonEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && one[head] === other[head]) head += 1;
  while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail += 1;
  return [head, tail];
}

export const keyOf = ({ kind, start, end }) => `${kind} ${start} ${end}`;

export function carryChoices(work, texts) {
  const lines = texts.map((text, index) => ({ text, choices: {}, index }));
  const [head, tail] = commonEnds(
    work.lines.map((line) => line.text),
    texts,
  );
  for (let at = -tail; at < head; at += 1) lines.at(at).choices = work.lines.at(at).choices;
  const [gone, come] = [work.lines, lines].map((all) => all.slice(head, all.length - tail));
  moveToSameText(gone, come);
  if (gone.length && come.length && Math.max(gone.length, come.length) <= TOUCHED_LINES) {
    moveAroundEdit(gone, come);
  }
  moveToSameText(work.shelved, come);
  work.shelved = [...gone, ...work.shelved].filter(hasChoices);
  work.lines = lines;
}

const hasChoices = (line) => Object.keys(line.choices).length > 0;

function move(from, to, shift = 0, isMoved = () => true) {
  for (const [key, choice] of Object.entries(from.choices).filter(([, one]) => isMoved(one))) {
    const moved = { ...choice, start: choice.start + shift, end: choice.end + shift };
    to.choices[keyOf(moved)] ??= moved;
    delete from.choices[key];
  }
}

// Of several lines that read alike, the nearest.
function moveToSameText(gone, come) {
  const free = Map.groupBy(come, (line) => line.text);
  for (const line of gone.filter(hasChoices)) {
    const distance = (other) => Math.abs(other.index - line.index);
    const nearest = free
      .get(line.text)
      ?.sort((a, b) => distance(a) - distance(b))
      .shift();
    if (nearest) move(line, nearest);
  }
}

// Choices before and after a small edit stay. A text that is mostly new is another text.
function moveAroundEdit(gone, come) {
  const [before, after] = [gone, come].map((all) => [...all.map((line) => line.text).join("\n")]);
  const [head, tail] = commonEnds(before, after);
  if (2 * (head + tail) < Math.max(before.length, after.length)) return;
  move(gone[0], come[0], 0, (choice) => choice.end <= head);
  const [was, is] = [gone, come].map((all) => [...all.at(-1).text].length);
  move(gone.at(-1), come.at(-1), is - was, (choice) => choice.start >= was - tail);
}
