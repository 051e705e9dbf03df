// The text, with its spots marked in place.

import { $, element } from "./dom.js";
import { problemsOf } from "./sheet.js";
import { conditionOf, readingOf } from "./spots.js";
import { state } from "./state.js";
import { sentence } from "./wording.js";

const spotsByView = new WeakMap();

export const spotAt = (target) => spotsByView.get(target.closest(".spot"));

export function showLines(sheet) {
  const views = document.createDocumentFragment();
  for (const line of sheet?.lines ?? []) {
    const label = element("span", { className: "label" }, line.label);
    const [text, problems] = [
      element("p", { dir: "auto" }),
      element("span", { className: "wrong" }),
    ];
    line.view = element("div", { className: "line" }, label, text, problems);
    paintLine(line);
    views.append(line.view);
  }
  $("lines").classList.toggle("named", sheet?.opened.is_plain === false);
  $("lines").replaceChildren(views);
}

export function paintLine(line) {
  const [, text, problems] = line.view.children;
  if (line.laidOut !== line.spots) layOut(line, text);
  line.spots.forEach(paintSpot);
  problems.textContent = problemsOf(line).map(sentence).join("; ");
}

export function paintSpot(spot) {
  const [condition, reading, isCurrent] = [
    conditionOf(spot),
    readingOf(spot),
    spot === state.current,
  ];
  Object.assign(spot.view, {
    ariaCurrent: isCurrent ? "true" : null,
    tabIndex: isCurrent ? 0 : -1,
  });
  const look = JSON.stringify([condition, reading]);
  if (spot.look === look) return; // a click is lost if its target is replaced meanwhile
  spot.look = look;
  spot.view.className = `spot ${spot.kind} ${condition}`;
  if (spot.kind === "change" && reading !== null && (condition === "proposed" || !reading)) {
    spot.view.replaceChildren(element("del", {}, spot.mark), element("ins", {}, reading));
  } else {
    spot.view.textContent = reading ?? spot.mark;
  }
}

function layOut(line, text) {
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const spot of line.spots) {
    // A button element would be laid out apart from the word around it.
    spot.view ??= element("span", { role: "button" });
    spotsByView.set(spot.view, spot);
    pieces.append(line.characters.slice(position, spot.start).join(""), spot.view);
    position = spot.end;
  }
  pieces.append(line.characters.slice(position).join(""));
  text.replaceChildren(pieces);
  line.laidOut = line.spots;
}
