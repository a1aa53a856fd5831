"use strict";

const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const canvas = byId("canvas");
const isAcceptor = model.kind === "dfa" || model.kind === "nfa";
const hasStepOutputs = model.kind === "mealy" || model.kind === "transducer";
const classes = new Map(Object.entries(model.classes ?? {}));
/** The symbols of raw text, each with the input that it counts as. */
const symbols = new Map(model.inputs.flatMap((input) => (classes.get(input) ?? [input]).map((name) => [name, input])));
const isText = [...symbols.keys()].every((name) => [...name].length === 1);
const MOST_ROWS = 300;

// The model. An input of null is a λ-edge, and an output of null is unknown.

const outputName = (number) => (number === null ? null : model.outputs[number]);
const states = model.states.map(([accepts, output]) => ({ accepts, output: outputName(output), out: [], in: [] }));
const transitions = model.transitions.map(([source, input, output, target, unused, words]) => {
  const name = input === null ? null : model.inputs[input];
  const step = { source, input: name, output: outputName(output), target, words, isGuess: unused || words === 0 };
  states[source].out.push(step);
  states[target].in.push(step);
  return step;
});

/** Adds what λ-edges lead to. `reached` maps a state to its trail: the last step, and the trail before it. */
function closed(reached) {
  for (const [state, before] of reached) {
    for (const step of states[state].out) {
      if (step.input === null && !reached.has(step.target)) reached.set(step.target, { step, before });
    }
  }
  return reached;
}

const start = () => closed(new Map([[model.initial, null]]));

function stepsOf(trail) {
  const steps = [];
  for (; trail; trail = trail.before) steps.push(trail.step);
  return steps.reverse();
}

/** A shortest trail to each state that can be reached. */
const shortest = new Map();
for (let level = start(); level.size > 0; ) {
  const fresh = [...level].filter(([state]) => !shortest.has(state));
  fresh.forEach(([state, trail]) => shortest.set(state, trail));
  level = new Map();
  for (const [state, before] of fresh) {
    for (const step of states[state].out) if (!level.has(step.target)) level.set(step.target, { step, before });
  }
  closed(level);
}

/** The steps of a word, the state that they end in, and the symbol that it is stuck at, if any. */
function run(word) {
  let reached = start();
  let stuck;
  for (const symbol of word) {
    const next = new Map();
    const input = symbols.get(symbol) ?? symbol;
    for (const [state, before] of reached) {
      for (const step of states[state].out) if (step.input === input) next.set(step.target, { step, before });
    }
    if (next.size === 0) {
      stuck = symbol;
      break;
    }
    reached = closed(next);
  }
  const ends = [...reached.keys()];
  const end = ends.find((state) => states[state].accepts) ?? ends[0];
  return { steps: stepsOf(reached.get(end)), end, stuck };
}

function answerOf({ steps, end, stuck }) {
  if (isAcceptor) return stuck === undefined && states[end].accepts ? "accept" : "reject";
  if (stuck !== undefined) return "?";
  if (model.kind === "mealy") return steps.length > 0 ? (steps.at(-1).output ?? "?") : "λ";
  if (model.kind === "moore" || states[end].output === null) return states[end].output ?? "?";
  return [...steps.map((step) => step.output), states[end].output].filter(Boolean).join(" ") || "λ";
}

/** The symbols in what was typed. Names may hold spaces and commas, so the longest that fits is taken. */
function split(text) {
  if (isText) return [...text].filter((letter) => letter !== " " || symbols.has(letter));
  const word = [];
  while (text) {
    const fits = (name) => name && text.startsWith(name) && /^([\s,;]|$)/.test(text.slice(name.length));
    const longest = [...symbols.keys()].filter(fits).sort((a, b) => b.length - a.length)[0];
    const name = longest ?? text.match(/^[^\s,;]*/)[0];
    if (name) word.push(name);
    text = text.slice(name.length + 1);
  }
  return word;
}

const spelt = (word) => word.map((name) => classes.get(name)?.[0] ?? name).join(isText ? "" : " ");
const visible = (name) => (name.trim() === name && name ? name : JSON.stringify(name));
const inputOf = (step) => (step.input === null ? "λ" : visible(step.input));
const outputOf = (holder) => (holder.output === null ? "?" : holder.output || "λ");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const pairOf = (step) => `${step.source} ${step.target}`;

function grouped(steps) {
  const groups = new Map();
  for (const step of steps) (groups.get(pairOf(step)) ?? groups.set(pairOf(step), []).get(pairOf(step))).push(step);
  return groups;
}

const bundles = grouped(transitions);
const overruled = (model.sample?.listed ?? []).map((mistake) => ({ ...mistake, path: run(mistake.word) }));

// The picture.

let svg, whole, nodes, links;
let camera = { x: 0, y: 0, scale: 1 };
/** What is singled out: steps, and the state that they are about. */
let focus = null;

function shape(name, attributes, ...children) {
  const made = document.createElementNS(svg.namespaceURI, name);
  Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
  made.append(...children);
  return made;
}

function draw() {
  const picture = model.pictures[model.pictureByHiding[+byId("hide-sink").checked][+byId("hide-loops").checked]];
  canvas.innerHTML = picture.svg;
  byId("tree-note").hidden = !picture.isTree;
  svg = canvas.querySelector("svg");
  const { x, y, width, height } = svg.viewBox.baseVal;
  whole = { x, y, width, height };
  nodes = new Map([...svg.querySelectorAll(".state")].map((node) => [+node.dataset.state, node]));
  links = new Map([...svg.querySelectorAll(".link")].map((link) => [pairOf(link.dataset), link]));
  for (const [pair, link] of links) {
    const steps = bundles.get(pair);
    link.append(shape("title", {}, steps.slice(0, 30).map(described).join("\n")));
    const words = steps.reduce((sum, step) => sum + step.words, 0);
    if (model.sample) link.setAttribute("stroke-width", Math.min(4, 0.8 + 0.7 * Math.log10(1 + words)));
  }
  overruled.forEach(({ path }) => nodes.get(path.end)?.classList.add("overruled"));
  light();
}

function described(step) {
  const words = model.sample ? `: ${count(step.words, "word")}` : "";
  return inputOf(step) + (hasStepOutputs ? ` / ${outputOf(step)}` : "") + words + (step.isGuess ? ", a guess" : "");
}

/** An arc for steps that the picture has no link for. Its label is near the end that is not chosen. */
function arc(steps) {
  const { source, target } = steps[0];
  const [from, to] = [source, target].map((state) => {
    const { x, y, width, height } = nodes.get(state).getBBox();
    return { x: x + width / 2, y: y + height / 2, radius: Math.min(width, height) / 2 };
  });
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bend = { x: from.x + dx / 2 + dy / 8, y: from.y + dy / 2 - dx / 8 };
  const bends = source === target ? [-30, 30].map((side) => ({ x: from.x + side, y: from.y - 64 })) : [bend, bend];
  const towards = (end, point, distance) => {
    const share = distance / Math.hypot(point.x - end.x, point.y - end.y);
    return { x: end.x + share * (point.x - end.x), y: end.y + share * (point.y - end.y) };
  };
  const [tail, tip] = [towards(from, bends[0], from.radius), towards(to, bends[1], to.radius)];
  const angle = (Math.atan2(tip.y - bends[1].y, tip.x - bends[1].x) * 180) / Math.PI;
  const [far, near] = target === focus.state ? [from, bends[0]] : [to, bends[1]];
  const at = source === target ? { x: from.x, y: from.y - 58 } : towards(far, near, far.radius + 34);
  const label = steps.slice(0, 4).map(inputOf).join(", ") + (steps.length > 4 ? ", …" : "");
  const outline = `M${tail.x} ${tail.y}C${[...bends, tip].map(({ x, y }) => `${x} ${y}`).join(" ")}`;
  const dashes = steps.every((step) => step.isGuess) ? "4 4" : "none";
  const parts = [
    shape("path", { d: outline, fill: "none", "stroke-dasharray": dashes, "vector-effect": "non-scaling-stroke" }),
    shape("polygon", { points: "0,0 -9,-3.6 -9,3.6", transform: `translate(${tip.x} ${tip.y}) rotate(${angle})` }),
    shape("text", at, label),
  ];
  return svg.appendChild(shape("g", { class: "link added", "data-source": source, "data-target": target }, ...parts));
}

/** Shows only what is in focus, and moves to it. */
function light() {
  svg.querySelectorAll(".added").forEach((link) => link.remove());
  svg.querySelectorAll(".lit").forEach((part) => part.classList.remove("lit", "chosen", "incoming"));
  svg.classList.toggle("narrowed", focus !== null);
  if (!focus) return frame([whole]);
  nodes.get(focus.state)?.classList.add("lit", "chosen");
  for (const [pair, steps] of [...grouped(new Set(focus.steps))].slice(0, MOST_ROWS)) {
    const { source, target } = steps[0];
    if (!nodes.has(source) || !nodes.has(target) || (source === target && byId("hide-loops").checked)) continue;
    const link = links.get(pair) ?? arc(steps);
    [link, nodes.get(source), nodes.get(target)].forEach((part) => part.classList.add("lit"));
    link.classList.toggle("incoming", !focus.isPath && source !== focus.state);
  }
  const boxes = [...svg.querySelectorAll(".lit")].map((part) => part.getBBox());
  frame(boxes.length > 0 ? boxes : [whole]);
  // What is too small to read is no help: stay by the state, and leave the rest to panning.
  if (camera.scale < 0.5 && nodes.has(focus.state)) frame([nodes.get(focus.state).getBBox()], 0.8);
}

function look(changes) {
  camera = { ...camera, ...changes };
  const [width, height] = [canvas.clientWidth / camera.scale, canvas.clientHeight / camera.scale];
  svg.setAttribute("viewBox", `${camera.x - width / 2} ${camera.y - height / 2} ${width} ${height}`);
}

function frame(boxes, largest = 1.3) {
  const extent = (start, size) => [
    Math.min(...boxes.map((box) => box[start])),
    Math.max(...boxes.map((box) => box[start] + box[size])),
  ];
  const [[left, right], [top, bottom]] = [extent("x", "width"), extent("y", "height")];
  const scale = Math.min(largest, canvas.clientWidth / (right - left + 40), canvas.clientHeight / (bottom - top + 40));
  look({ x: (left + right) / 2, y: (top + bottom) / 2, scale: scale || 1 });
}

const pan = (right, down) => look({ x: camera.x + right / camera.scale, y: camera.y + down / camera.scale });

/** Zooms around a point that is given in pixels from the middle. */
function zoom(factor, right = 0, down = 0) {
  pan(right, down);
  look({ scale: Math.min(8, Math.max(0.001, camera.scale * factor)) });
  pan(-right, -down);
}

// The panel. Symbols only ever become text nodes.

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

const button = (text, onclick) => Object.assign(element("button", text), { onclick });

/** A button of the detail is gone once it is pressed, so the keyboard moves on to the picture. */
const pressed = (action) => () => {
  action();
  if (document.activeElement === document.body) canvas.focus();
};
const stateButton = (state) => button(state, pressed(() => choose(state)));
const wordButton = (word) => button(spelt(word) || "λ", pressed(() => trace(word)));

/** Each column is a heading, a function from a row to its cell, and whether that is short. */
function table(rows, columns, total = rows.length) {
  const shown = rows.slice(0, MOST_ROWS);
  const cell = (row, [, content, isShort]) =>
    Object.assign(element("td", content(row)), { className: isShort ? "short" : "" });
  const made = element("table", element("tr", ...columns.map(([heading]) => element("th", heading))));
  made.append(...shown.map((row) => element("tr", ...columns.map((column) => cell(row, column)))));
  const more = total > shown.length ? [element("p", `and ${(total - shown.length).toLocaleString("en")} more`)] : [];
  return total > 0 ? [made, ...more] : [element("p", "None.")];
}

function stepTable(steps, ...ends) {
  const words = (step) => (step.isGuess ? (step.words ? `${step.words}, guess` : "guess") : (step.words ?? ""));
  const both = (step) => element("span", inputOf(step), " / ", element("samp", outputOf(step)));
  const columns = [
    ends.includes("source") && ["From", (step) => stateButton(step.source), true],
    hasStepOutputs ? ["Input / output", both] : ["Input", inputOf],
    ends.includes("target") && ["To", (step) => stateButton(step.target), true],
    (model.sample || steps.some((step) => step.isGuess)) && ["Words", words, true],
  ];
  return table(steps, columns.filter(Boolean));
}

function show(newFocus, answer, ...detail) {
  focus = newFocus;
  byId("answer").textContent = answer;
  byId("detail").replaceChildren(...detail);
  light();
}

function showAll() {
  byId("word").value = byId("state").value = "";
  show(null, "");
}

function choose(state) {
  const { accepts, out, in: into } = states[state];
  const incoming = into.filter((step) => step.source !== state);
  const word = stepsOf(shortest.get(state)).flatMap((step) => step.input ?? []);
  const label = isAcceptor ? (accepts ? ", accepting" : ", rejecting") : `, output ${outputOf(states[state])}`;
  [byId("word").value, byId("state").value] = ["", state];
  show(
    { state, steps: [...out, ...incoming] },
    `State ${state}${model.kind === "mealy" ? "" : label}`,
    element("p", ...(shortest.has(state) ? ["A shortest word to it: ", wordButton(word)] : ["No word leads to it."])),
    element("h2", "Transitions out"),
    ...stepTable(out, "target"),
    element("h2", "Transitions in"),
    ...stepTable(incoming, "source"),
  );
}

function trace(word, text = spelt(word)) {
  const path = run(word);
  const { steps, end, stuck } = path;
  const isKnown = symbols.has(stuck) || classes.has(stuck);
  const cause = isKnown ? `state ${end} has no transition on` : "the model does not know the symbol";
  const ending = stuck === undefined ? `, in state ${end}` : `: ${cause} ${visible(stuck)}`;
  if (byId("word").value !== text) byId("word").value = text;
  byId("state").value = "";
  show({ state: end, steps, isPath: true }, answerOf(path) + ending, ...stepTable(steps, "source", "target"));
}

function introduce() {
  const kinds = { dfa: "DFA", nfa: "NFA", moore: "Moore machine", mealy: "Mealy machine", transducer: "Transducer" };
  document.title = byId("title").textContent = `${kinds[model.kind]} of ${count(states.length, "state")}`;
  const facts = [count(model.inputs.length, "symbol"), count(transitions.length, "transition")];
  byId("facts").textContent = facts.join(", ") + (model.sample ? `; a sample of ${count(model.sample.words, "word")}` : "");
  byId("word").placeholder = isText ? "Type a word" : "Type symbols, with spaces between";
  byId("add").disabled = model.inputs.length === 0;
  byId("state").max = states.length - 1;
  byId("symbol").append(...model.inputs.slice(0, 1000).map((name) => new Option(visible(name))));
  const section = (title, parts) => byId("evidence").append(element("details", element("summary", title), ...parts));
  const guesses = transitions.filter((step) => step.isGuess);
  if (model.sample || guesses.length > 0) {
    const meaning = element("p", "No word says where these transitions lead.");
    section(`Guesses: ${guesses.length}`, [meaning, ...stepTable(guesses, "source", "target")]);
  }
  if (model.sample) {
    const columns = [
      ["Word", (mistake) => wordButton(mistake.word)],
      ["Sample", (mistake) => mistake.label],
      ["Model", (mistake) => answerOf(mistake.path)],
      ["Line", (mistake) => mistake.line ?? "", true],
    ];
    const meaning = element("p", "The model disagrees with these labels. Their words end in the states with red rings.");
    section(`Labels overruled: ${model.sample.overruled}`, [meaning, ...table(overruled, columns, model.sample.overruled)]);
  }
}

// The controls.

for (const [id, isHidden] of [["hide-sink", model.hideSink], ["hide-loops", model.hideLoops]]) {
  Object.assign(byId(id), { checked: isHidden === true, disabled: isHidden === null, onchange: draw });
}
byId("zoom-in").onclick = () => zoom(1.4);
byId("zoom-out").onclick = () => zoom(1 / 1.4);
byId("show-all").onclick = showAll;
byId("word").oninput = ({ target }) => (target.value ? trace(split(target.value), target.value) : showAll());
byId("state").oninput = ({ target }) => (target.value ? states[+target.value] && choose(+target.value) : showAll());
byId("add").onclick = () => trace([...split(byId("word").value), model.inputs[byId("symbol").selectedIndex]]);

/** The fingers, or the mouse, that are down. */
const pointers = new Map();
let pressedState;
canvas.onpointerdown = (event) => {
  pointers.set(event.pointerId, event);
  pressedState = { event, state: event.target.closest(".state")?.dataset.state };
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((pointer) => pointer !== last);
  if (other) zoom(apart(event, other) / apart(last, other) || 1);
  else pan(last.clientX - event.clientX, last.clientY - event.clientY);
  pointers.set(event.pointerId, event);
};
canvas.onpointerup = canvas.onpointercancel = (event) => {
  const isClick = pointers.delete(event.pointerId) && apart(event, pressedState.event) < 5;
  if (isClick && pressedState.state) choose(+pressedState.state);
};
const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
canvas.onwheel = (event) => {
  event.preventDefault();
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002));
  zoom(factor, event.clientX - x - width / 2, event.clientY - y - height / 2);
};

function chooseNext(step) {
  const shown = [...nodes.keys()];
  const at = shown.indexOf(focus?.state);
  choose(at < 0 ? model.initial : shown.at((at + step) % shown.length));
}

const keys = {
  "+": () => zoom(1.4),
  "=": () => zoom(1.4),
  "-": () => zoom(1 / 1.4),
  n: () => chooseNext(1),
  p: () => chooseNext(-1),
  "/": () => byId("word").focus(),
  Escape: () => (showAll(), canvas.focus()),
  ArrowLeft: () => pan(-80, 0),
  ArrowRight: () => pan(80, 0),
  ArrowUp: () => pan(0, -80),
  ArrowDown: () => pan(0, 80),
};
document.onkeydown = (event) => {
  const isForPanel = event.target.closest(event.key.startsWith("Arrow") ? "aside" : "#fields") && event.key !== "Escape";
  if (isForPanel || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
};
window.onresize = () => look({});

introduce();
draw();
