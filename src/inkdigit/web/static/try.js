import { $, ask, element, guarded, inWords, onFile, percent, pictureWith } from "./common.js";

const pad = $("pad");
const pen = pad.getContext("2d");
const options = $("try-options");
let image = null;
let latest = 0;

function clear() {
  Object.assign(pen, { fillStyle: "white", strokeStyle: "#1e293b", lineWidth: 9, lineCap: "round", lineJoin: "round" });
  pen.fillRect(0, 0, pad.width, pad.height);
  image = null;
  latest += 1;
  pad.hidden = false;
  $("try-picture").hidden = true;
  $("try-results").replaceChildren(element("p", { className: "card quiet" }, "The reading will appear here."));
}

function place({ clientX, clientY }) {
  const { left, top, width, height } = pad.getBoundingClientRect();
  return [((clientX - left) * pad.width) / width, ((clientY - top) * pad.height) / height];
}

pad.onpointerdown = (event) => {
  pad.setPointerCapture(event.pointerId);
  pen.beginPath();
  pen.moveTo(...place(event));
  pad.onpointermove(event);
};
pad.onpointermove = (event) => {
  if (!pad.hasPointerCapture(event.pointerId)) return;
  pen.lineTo(...place(event));
  pen.stroke();
};
pad.onpointerup = guarded(async () => {
  image = await new Promise((resolve) => pad.toBlob(resolve));
  await read();
});

function use(file) {
  image = file;
  pad.hidden = true;
  $("try-picture").replaceChildren();
  return read();
}

// Few fonts have the MICR signs.
const legible = (text) => text.replace(/[⑆-⑉]/g, (sign) => "TAUD"[sign.charCodeAt(0) - 0x2446]);

function card([name, reading]) {
  const shown = legible(reading.value ?? (reading.text || "Nothing"));
  const character = ({ text, confidence }) =>
    element("span", { className: confidence < 0.9 ? "doubtful" : "" }, legible(text), element("small", {}, Math.floor(confidence * 100)));
  const bar = ({ value, text, confidence }) =>
    element("div", { className: "alternative" }, legible(value ?? (text || "nothing")), element("progress", { value: confidence }), percent(confidence));
  const why = reading.reasons.length ? `: ${inWords(reading.reasons)}` : "";
  return element(
    "div",
    { className: "card" },
    element("p", { className: "quiet", hidden: !name }, name),
    element("p", { className: shown.length > 15 ? "value long" : "value" }, shown),
    element("p", { className: `status ${reading.status}` }, `${reading.status}, ${percent(reading.confidence)}${why}`),
    element("div", { className: "characters", title: "Confidence in each character" }, ...reading.characters.map(character)),
    ...(reading.alternatives.length ? [reading, ...reading.alternatives].map(bar) : []),
  );
}

async function read() {
  const { mode, ...chosen } = Object.fromEntries(new FormData(options));
  const turn = ++latest;
  if (!image) return;
  $("try-results").replaceChildren();
  const query = new URLSearchParams(Object.entries(chosen).filter(([, value]) => value));
  const answer = await ask(mode === "workbench" ? "ui/workbench/read" : `v1/${mode}?${query}`, image);
  const named = answer.fields ? Object.entries(answer.fields) : [answer].flat().map((reading) => ["", reading]);
  const view = new URLSearchParams({ character: chosen.field === "char" });
  if (mode === "find" || mode === "cheque") named[0]?.[1].box?.forEach((edge) => view.append("box", edge));
  const page = await ask(`ui/picture?${view}`, image);
  if (turn !== latest) return;
  const marks = named.map(([name, { box, value, status }]) => ({ box, label: name === "micr" ? name : (value ?? ""), kind: status }));
  $("try-picture").replaceChildren(pictureWith(page, marks));
  $("try-picture").hidden = !pad.hidden;
  const seen = element(
    "div",
    { className: "card", hidden: mode === "workbench" },
    element("p", { className: "quiet" }, named.length > 1 ? "The first, as the network sees it" : "As the network sees it"),
    element("img", { className: "seen", src: page.seen, alt: "" }),
  );
  $("try-results").replaceChildren(...named.map(card), seen);
}

options.onchange = options.onsubmit = guarded(() => {
  for (const label of options.querySelectorAll("[data-modes]")) {
    label.hidden = label.control.disabled = !label.dataset.modes.includes(options.mode.value);
  }
  return read();
});
$("try-clear").onclick = guarded(clear);
onFile("try-file", use);
onFile("try-camera", use);
addEventListener("dragover", (event) => event.preventDefault());
for (const kind of ["drop", "paste"]) {
  addEventListener(kind, (event) => {
    const [file] = (event.dataTransfer ?? event.clipboardData).files;
    if (!file) return;
    event.preventDefault();
    if (!$("try-page").hidden) guarded(() => use(file))();
  });
}
clear();
