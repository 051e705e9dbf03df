// The user's text reaches the page only as text nodes, never as markup.

const READINGS = 8;
const $ = (id) => document.getElementById(id);

let options = {}; // those that the lines on show were filled with
let lines = []; // as the server sent them; a gap also gets line, number, view and accepted
let gaps = [];
let current = null;
let opened = null; // a file's name and text, whose line ends the text area would lose
let queue = Promise.resolve();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function report(message, isWrong = false) {
  $("status").textContent = message;
  $("status").classList.toggle("wrong", isWrong);
}

// Actions take turns, so that each sees the result of the last.
function act(action) {
  queue = queue.then(async () => {
    $("work").ariaBusy = "true";
    await action().catch((error) => report(error.message, true));
    $("work").ariaBusy = "false";
  });
}

async function post(path, body, type) {
  const request = { method: "POST", body, headers: { "Content-Type": type } };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server has stopped. Start it again with: birnn serve");
  });
  if (response.status === 413) throw new Error("That is over 4 MB. Fill it a part at a time.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function fill(query) {
  return post("/page/lines", JSON.stringify({ top_k: READINGS, ...query }), "application/json");
}

async function fillLine(line, offered = {}) {
  const accepted = line.gaps.filter((gap) => gap.accepted);
  const candidates = Object.fromEntries(accepted.map((gap) => [gap.number, [gap.accepted]]));
  const top_k = Math.max(READINGS, ...Object.values(offered).map((readings) => readings.length));
  const query = { ...options, top_k, text: line.text, candidates: { ...candidates, ...offered } };
  return (await fill(query))[0];
}

async function fillAll() {
  if (gaps.some((gap) => gap.accepted) && !confirm("Start again, and lose your choices?")) return;
  report("Filling…");
  const chosen = {
    gap_char: $("gap-char").value.trim() || null,
    notation: $("leiden").checked ? "leiden" : "default",
    paragraphs: $("paragraphs").checked,
  };
  lines = await fill({ ...chosen, text: opened?.text ?? $("text").value });
  options = chosen;
  const views = document.createDocumentFragment();
  for (const line of lines) views.append(lineView(line));
  $("lines").replaceChildren(views);
  gaps = lines.flatMap((line) => line.gaps).filter((gap) => gap.chosen !== null);
  const problem = lines.find((line) => line.problem)?.problem;
  $("work").hidden = !gaps.length;
  if (gaps.length) {
    select(gaps[0]);
    const filled = `Filled ${gaps.length} gap${gaps.length === 1 ? "" : "s"}.`;
    report(problem ? `${filled} Some were left: ${problem}` : `${filled} Choose one to see more.`);
  } else {
    report(problem ?? "No gaps found. Write ____, or name your text’s own marks above.", true);
  }
}

function lineView(line) {
  const view = element("p", { dir: "auto" }, line.known[0]);
  for (const [number, gap] of line.gaps.entries()) {
    Object.assign(gap, { line, number, view: element("span", {}, gap.written) });
    view.append(gap.view, line.known[number + 1]);
    if (gap.chosen === null) continue;
    // A button element would be laid out apart from the word around it.
    Object.assign(gap.view, { className: "gap", role: "button", tabIndex: -1 });
    gap.view.onfocus = gap.view.onclick = () => select(gap);
  }
  if (line.problem) view.append(element("span", { className: "problem", dir: "ltr" }, line.problem));
  return view;
}

function select(gap) {
  if (current) Object.assign(current.view, { ariaCurrent: null, tabIndex: -1 });
  current = gap;
  Object.assign(gap.view, { ariaCurrent: "true", tabIndex: 0 });
  $("panel-title").textContent = `Gap ${gaps.indexOf(gap) + 1} of ${gaps.length}`;
  $("candidates").replaceChildren(...gap.candidates.map((one) => candidateView(gap, one)));
  $("undo").hidden = !gap.accepted;
}

function candidateView(gap, { text, score }) {
  const visible = text.replace(/^(?=\p{M})/u, "◌").replace(/^ | $/g, "␣");
  const percent = score < 0.001 ? "<0.1%" : `${(100 * score).toFixed(score < 0.1 ? 1 : 0)}%`;
  return element(
    "button",
    {
      className: "candidate",
      ariaPressed: String(text === gap.accepted),
      onclick: () => act(() => accept(gap, text)),
    },
    element("bdi", {}, visible),
    element("progress", { value: score, ariaHidden: "true" }),
    element("span", {}, percent),
  );
}

// With no reading, the gap is the model's again.
async function accept(gap, reading) {
  const before = gap.accepted;
  gap.accepted = reading;
  const fresh = await fillLine(gap.line).catch((error) => {
    gap.accepted = before;
    throw error;
  });
  for (const other of gap.line.gaps) {
    const { written, candidates } = fresh.gaps[other.number];
    other.written = other.view.textContent = written;
    other.view.classList.toggle("accepted", Boolean(other.accepted));
    if (!other.accepted) other.candidates = candidates;
  }
  select(gap);
  gap.view.focus();
  report(reading ? "Accepted. The gaps around it were filled again." : "Your choice is undone.");
}

async function rank(gap, reading) {
  const readings = [...gap.candidates.map((candidate) => candidate.text), reading];
  const fresh = await fillLine(gap.line, { [gap.number]: readings });
  gap.candidates = fresh.gaps[gap.number].candidates;
  select(gap);
  const place = gap.candidates.findIndex((candidate) => candidate.text === reading);
  $("candidates").children[place].focus();
  $("reading").value = "";
  report(`Your reading comes ${place + 1} of ${gap.candidates.length}. Choose it to accept it.`);
}

function filledText() {
  const whole = (line) => line.known.map((text, at) => text + (line.gaps[at]?.written ?? ""));
  return lines.map((line) => whole(line).join("") + line.end).join("");
}

function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act(action);
  };
}

function onKeys(target, actions) {
  target.onkeydown = (event) => {
    if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key](event.target);
  };
}

function step(towardsRight) {
  const forwards = towardsRight !== current.view.matches(":dir(rtl)");
  gaps[gaps.indexOf(current) + (forwards ? 1 : -1)]?.view.focus();
}

const toReadings = () => $("candidates").firstChild.focus();

onSubmit($("source"), fillAll);
onSubmit($("own"), () => rank(current, $("reading").value));
onKeys($("lines"), {
  ArrowRight: () => step(true),
  ArrowLeft: () => step(false),
  ArrowDown: toReadings,
  Enter: toReadings,
  " ": toReadings,
});
onKeys($("candidates"), {
  ArrowDown: (button) => (button.nextSibling ?? $("reading")).focus(),
  ArrowUp: (button) => (button.previousSibling ?? current.view).focus(),
});
onKeys($("panel"), { Escape: () => current.view.focus() });
$("undo").onclick = () => act(() => accept(current, null));
$("text").oninput = () => (opened = null);
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) act(fillAll);
};
$("open").onclick = () => $("file").click();
$("file").onchange = () => {
  const [file] = $("file").files;
  $("file").value = "";
  act(async () => {
    opened = { name: file.name, text: await post("/page/file", file, "application/octet-stream") };
    $("text").value = opened.text;
    await fillAll();
  });
};
$("copy").onclick = () =>
  act(async () => {
    await navigator.clipboard.writeText(filledText());
    report("Copied.");
  });
$("download").onclick = () =>
  act(async () => {
    const href = URL.createObjectURL(new Blob([filledText()], { type: "text/plain" }));
    const stem = opened ? `${opened.name.replace(/\.[^.]*$/, "")}-` : "";
    element("a", { href, download: `${stem}filled.txt` }).click();
    URL.revokeObjectURL(href);
  });
window.onbeforeunload = (event) => {
  if (gaps.some((gap) => gap.accepted)) event.preventDefault();
};
