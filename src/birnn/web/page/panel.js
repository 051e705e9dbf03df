// The current spot: its mark, its readings and their parallels.

import { $, element, once } from "./dom.js";
import { spotsInTurn } from "./sheet.js";
import { candidatesOf, choiceOf, conditionOf, contextOf, proposalOf, readingOf } from "./spots.js";
import { announce, state } from "./state.js";
import { number, percent, plural, sentence, visible } from "./wording.js";

const CONTEXT = 16;
const TITLES = { gap: "Gap", restoration: "Restoration", change: "Change" };

let shown = { spot: null, look: "" };
let isPressed = false;

// A click is lost if its button moves or is replaced between the press and the release.
$("panel").addEventListener("pointerdown", ({ button, target }) => {
  isPressed = button === 0 && Boolean(target.closest("button"));
});
for (const end of ["pointerup", "pointercancel", "contextmenu"])
  addEventListener(end, () => isPressed && setTimeout(catchUp));
// A key's click has no count, and ends no press.
addEventListener("click", ({ detail }) => (isPressed &&= !detail), { capture: true });

function catchUp() {
  isPressed = false;
  showPanel();
}

export function showPanel() {
  if (isPressed) return;
  const spot = state.current;
  $("panel").hidden = !spot;
  if (!spot) return;
  const [condition, isDecided] = [conditionOf(spot), Boolean(choiceOf(spot)?.verdict)];
  const [before, after] = contextOf(spot, CONTEXT).map((text) => text.replace(/\s/g, " "));
  $("panel-title").textContent = titleOf(spot);
  const inContext = (text) => [before, element("mark", {}, text), after];
  const changed = spot.kind === "change" ? ["\n", ...inContext(proposalOf(spot))] : [];
  $("context").replaceChildren(...inContext(spot.mark), ...changed);
  $("about").replaceChildren(...aboutOf(spot, condition));
  $("verdicts").hidden = spot.kind === "restoration";
  $("own").hidden = spot.kind !== "gap";
  $("accept").disabled = proposalOf(spot) === null || condition === "accepted";
  $("refuse").disabled = condition === "refused";
  $("undo").disabled = !isDecided;
  showCandidates(spot, condition);
}

export const candidateButtons = () => [...$("candidates").querySelectorAll(".candidate")];

export const focusCandidate = (text) =>
  candidateButtons()
    .find((one) => one.value === text)
    ?.focus();

function titleOf(spot) {
  const spots = spotsInTurn(spot.line.sheet);
  const place = spots.indexOf(spot) + 1;
  const order = spot.kind === "gap" ? "" : ", by doubt";
  return TITLES[spot.kind] + (place ? ` ${number(place)} of ${number(spots.length)}${order}` : "");
}

function aboutOf(spot, condition) {
  const { kind, answer, line } = spot;
  const mark = element("mark", { dir: "auto" }, visible(spot.mark) || "nothing");
  const where = line.sheet.opened.is_plain ? `Line ${line.label}` : line.label;
  if (kind === "change") return [`${where} has `, mark, "."];
  if (kind === "restoration") return [`${where}. ${verdictOn(answer)}`];
  const notes = {
    open: " No reading reaches the minimum score.",
    refused: " You left it open.",
    left: ` ${sentence(answer?.problem ?? "")}.`,
  };
  return [`${where} has `, mark, `: ${lengthOf(spot)}.${notes[condition] ?? ""}`];
}

function lengthOf({ shortest, longest, unit }) {
  if (unit === "word") return "a word";
  if (longest === null) return "a loss of unknown length";
  return (shortest < longest ? `${shortest} to ` : "") + plural(longest, unit.slice(0, -1));
}

function verdictOn(review) {
  if (!review) return "The model has not read it yet.";
  if (review.rank === null)
    return "The model cannot read this restoration, which says nothing against it.";
  return `Among readings of its length, the editor’s is number ${review.rank}.`;
}

// The list is left alone while it is the same, and keeps the focus when it is not.
function showCandidates(spot, condition) {
  const [candidates, reading] = [candidatesOf(spot), readingOf(spot)];
  const look = JSON.stringify([candidates, reading, condition]);
  if (shown.spot === spot && shown.look === look) return;
  const focused = shown.spot === spot && document.activeElement.closest(".candidate")?.value;
  if (shown.spot !== spot) $("panel").scrollTop = 0;
  shown = { spot, look };
  const main = candidates.find((one) => one.text === reading || one.isEditors) ?? candidates[0];
  const views = candidates.flatMap((one) =>
    candidateViews(spot, one, one.text === reading ? condition : "", one === main),
  );
  $("candidates").replaceChildren(...views);
  if (focused) focusCandidate(focused);
}

function candidateViews(spot, { text, score, note, parallels, isEditors }, condition, isMain) {
  const tags = [
    { proposed: "in the text", accepted: "accepted" }[condition],
    isEditors && "the editor’s",
    choiceOf(spot)?.own?.includes(text) && "yours",
  ];
  const name = element("bdi", {}, visible(text) || "(nothing)");
  const row = [
    element("span", {}, name, element("small", {}, tags.filter(Boolean).join(", "))),
    score === null ? "" : element("progress", { value: score, ariaHidden: "true" }),
    element("span", { className: "score" }, score === null ? "–" : percent(score)),
  ];
  const properties = { className: `candidate ${condition}`, value: text };
  const choosing = {
    ariaPressed: String(condition === "accepted"),
    onclick: once(() => announce("chosen", text)),
  };
  return [
    spot.kind === "restoration"
      ? element("div", { ...properties, tabIndex: -1 }, ...row)
      : element("button", { ...properties, ...choosing }, ...row),
    note ? element("p", { className: "wrong" }, `${note} You may still accept it.`) : "",
    parallels?.length ? parallelsView(parallels, isMain) : "",
  ];
}

function parallelsView(parallels, open) {
  const views = parallels.map(({ id, text, start, end }) => {
    const part = (...span) => [...text].slice(...span).join("");
    const excerpt = element(
      "bdi",
      {},
      part(0, start),
      element("mark", {}, part(start, end)),
      part(end),
    );
    return element("p", { className: "parallel" }, element("cite", {}, id), excerpt);
  });
  return element(
    "details",
    { open },
    element("summary", {}, plural(views.length, "parallel")),
    ...views,
  );
}
