// Moving among the spots and deciding about them, by mouse, touch and keyboard.

import { answer } from "./asking.js";
import { keyOf } from "./carrying.js";
import { addReading, decide, tidied, undo } from "./choosing.js";
import { $, once, onKeys } from "./dom.js";
import { isWaiting } from "./jobs.js";
import { candidateButtons, focusCandidate, showPanel } from "./panel.js";
import { spotsInTurn } from "./sheet.js";
import { candidatesOf, choiceOf, conditionOf, inTextOrder, proposalOf } from "./spots.js";
import { on, state } from "./state.js";
import { report, reported } from "./status.js";
import { paintSpot, spotAt } from "./text-view.js";

let lastJudged = null; // which a key has moved on from, and U goes back to

export function select(spot) {
  const before = state.current;
  state.current = spot;
  if (spot) state.work.place = [spot.line.index, keyOf(spot)];
  for (const changed of [before, spot]) if (changed) paintSpot(changed);
  showPanel();
}

const visit = reported(async (spot) => {
  if (!spot || spot === state.current) return;
  select(spot);
  $("reading").value = "";
  if (spot.job && isWaiting(spot.job)) await answer([spot.job]);
});

export function goTo(spot) {
  if (!spot) return;
  visit(spot);
  spot.view.focus({ preventScroll: true });
  spot.view.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const [spots, { current }] = [spotsInTurn(state.sheet), state];
  if (spots.includes(current)) return goTo(spots[spots.indexOf(current) + by]);
  const isAhead = (spot) => by * inTextOrder(spot, current) > 0;
  goTo(by > 0 ? spots.find(isAhead) : spots.findLast(isAhead));
}

function nextToReview() {
  const spots = spotsInTurn(state.sheet);
  const place = spots.indexOf(state.current);
  const others = [...spots.slice(place + 1), ...spots.slice(0, place)];
  return others.find((spot) => ["proposed", "open"].includes(conditionOf(spot)));
}

const judge = reported(async (verdict) => {
  const spot = state.current;
  if ($("verdicts").hidden || $(verdict === "accepted" ? "accept" : "refuse").disabled) return;
  const next = nextToReview();
  lastJudged = spot;
  const kept = decide(spot, verdict, proposalOf(spot) ?? "");
  report((verdict === "accepted" ? "Accepted." : "Refused.") + (next ? "" : " That was the last."));
  goTo(next ?? spot);
  await kept;
});

const takeBack = reported(async () => {
  const isDecided = (spot) => spot?.line.sheet === state.sheet && choiceOf(spot)?.verdict;
  const spot = [state.current, lastJudged].find(isDecided);
  if (!spot) return;
  report("Your choice is undone.");
  goTo(spot);
  await undo(spot);
});

const rank = reported(async () => {
  const [spot, typed] = [state.current, $("reading").value];
  const reading = tidied(typed, state.sheet);
  if (!reading.trim()) return;
  $("reading").value = "";
  const ranked = addReading(spot, reading);
  focusCandidate(reading);
  await ranked;
  const candidates = candidatesOf(spot);
  const place = candidates.findIndex((candidate) => candidate.text === reading);
  const brackets =
    reading === typed.normalize("NFC") ? "" : " Its brackets are left out, as the gap has its own.";
  const standing =
    candidates[place].note ?? `Your reading comes ${place + 1} of ${candidates.length}.`;
  report(`${standing}${brackets} Choose it to accept it.`);
});

on(
  "chosen",
  reported(async (reading) => {
    report("Accepted.");
    goTo(state.current);
    await decide(state.current, "accepted", reading);
  }),
);

function stepInList(from, by) {
  const [buttons, own] = [candidateButtons(), $("own").hidden ? null : $("reading")];
  (buttons[buttons.indexOf(from) + by] ?? own ?? from).focus();
}

const across = (by) =>
  step(state.sheet.kind === "gap" && state.current.view.matches(":dir(rtl)") ? -by : by);
const toReadings = () => stepInList(state.current.view, 1);
const toText = () => goTo(state.current);
const verdictKeys = { A: () => judge("accepted"), R: () => judge("refused"), U: takeBack };

$("lines").addEventListener("focusin", (event) => visit(spotAt(event.target)));
$("lines").onclick = (event) => goTo(spotAt(event.target));
onKeys($("lines"), {
  ...verdictKeys,
  ArrowRight: () => across(1),
  ArrowLeft: () => across(-1),
  ArrowDown: toReadings,
  Enter: toReadings,
  " ": toReadings,
});
onKeys($("panel"), { ...verdictKeys, Escape: toText });
onKeys($("own"), { ArrowUp: toText, ArrowDown: toReadings });
onKeys($("candidates"), {
  ArrowDown: (from) => stepInList(from, 1),
  ArrowUp: (from) => stepInList(from, -1),
});
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("accept").onclick = once(verdictKeys.A);
$("refuse").onclick = once(verdictKeys.R);
$("undo").onclick = takeBack;
$("own").onsubmit = (event) => {
  event.preventDefault();
  rank();
};
