// How the work stands: a count of each kind of spot, which is the legend too, and what was left.

import { $, element } from "./dom.js";
import { problemsOf } from "./sheet.js";
import { conditionOf } from "./spots.js";
import { number, plural, sentence } from "./wording.js";

const LINES_NAMED = 50;
const NAMES = {
  proposed: "proposed",
  accepted: "accepted",
  refused: "refused",
  open: "open, below the minimum score",
  doubted: "where the model prefers another reading",
  restored: "where the model agrees",
  left: "that the model cannot read",
  waiting: "waiting",
};

let shownProblems = "";

export function showSummary(sheet) {
  const spots = sheet.lines
    .flatMap((line) => line.spots)
    .filter((spot) => spot.kind === sheet.kind);
  const groups = Map.groupBy(spots, conditionOf);
  const counts = Object.entries(NAMES)
    .filter(([condition]) => groups.has(condition))
    .map(([className, name]) =>
      element("span", { className }, `${number(groups.get(className).length)} ${name}`),
    );
  $("counts").replaceChildren(...counts);
  showProblems(sheet);
}

function showProblems(sheet) {
  const found = sheet.lines.flatMap((line) =>
    problemsOf(line).map((problem) => ({ problem, line })),
  );
  const look = JSON.stringify([sheet.work.id, sheet.revision, found.length]);
  if (look === shownProblems) return;
  shownProblems = look;
  const [summary, list] = $("problems").children;
  $("problems").hidden = !found.length;
  summary.textContent = `Something was left in ${plural(new Set(found.map((one) => one.line)).size, "line")}`;
  const groups = [...Map.groupBy(found, (one) => one.problem)];
  list.replaceChildren(
    ...groups.map(([problem, group]) =>
      problemView(
        problem,
        group.map((one) => one.line),
      ),
    ),
  );
}

function problemView(problem, lines) {
  const links = lines
    .slice(0, LINES_NAMED)
    .map((line) => element("button", { onclick: () => line.view.scrollIntoView() }, line.label));
  const more = lines.length > LINES_NAMED ? ` and ${number(lines.length - LINES_NAMED)} more` : "";
  const pieces = links.flatMap((link, at) => (at ? [", ", link] : [link]));
  return element(
    "li",
    {},
    lines.length > 1 ? "Lines " : "Line ",
    ...pieces,
    `${more}: ${sentence(problem)}`,
  );
}
