import { $, ask, element, guarded, onFile } from "./common.js";

const options = $("bench-options");
let choices = null;
let page = 0;
let polling = null;

function showParameters() {
  const inputs = Object.entries(choices.classifiers[options.classifier.value]).map(([name, value]) =>
    element("label", {}, name, element("input", { name, value, type: "number", step: "any", required: true })),
  );
  $("bench-parameters").replaceChildren(...inputs);
}

function experiment() {
  const form = new FormData(options);
  const names = Object.keys(choices.classifiers[form.get("classifier")]);
  return {
    data: form.get("data"),
    samples: Number(form.get("samples")),
    features: form.getAll("features"),
    classifier: form.get("classifier"),
    parameters: Object.fromEntries(names.map((name) => [name, Number(form.get(name))])),
  };
}

function confusionTable({ classes, confusion }) {
  const heading = (name) => element("th", {}, name);
  const row = (counts, truth) =>
    element("tr", {}, heading(classes[truth]), ...counts.map((count, answer) =>
      element("td", { className: count ? (answer === truth ? "hit" : "miss") : "" }, count || "")));
  const caption = element("caption", { className: "quiet" }, "Rows are the truth and columns the answers.");
  return element("table", {}, caption, element("tr", {}, ...["", ...classes].map(heading)), ...confusion.map(row));
}

async function browse(wanted) {
  const samples = await ask(`ui/workbench/samples?page=${wanted}&wrong=${$("bench-wrong").checked}`);
  if (!samples.length && wanted) return;
  page = wanted;
  $("bench-samples").replaceChildren(...samples.map(({ picture, truth, answer }) =>
    element("figure", { className: truth === answer ? "" : "error" },
      element("img", { src: picture, alt: "" }),
      element("figcaption", {}, truth === answer ? truth : `${truth} as ${answer}`))));
}

async function show(status) {
  if (status.message) $("bench-message").textContent = status.message;
  Object.assign($("bench-progress"), { hidden: !status.running, value: status.share });
  $("bench-cancel").disabled = !status.running;
  $("bench-test").disabled = $("bench-save").disabled = !status.model;
  clearTimeout(polling);
  if (status.running) {
    polling = setTimeout(guarded(async () => show(await ask("ui/workbench/status"))), 300);
    return;
  }
  $("bench-confusion").replaceChildren(status.confusion ? confusionTable(status) : "");
  $("bench-browse").hidden = !status.confusion;
  await browse(0);
}

export async function openWorkbench() {
  options.hidden = !choices;
  if (!choices) {
    choices = await ask("ui/workbench/choices");
    options.data.append(...choices.data.map((name) => new Option(name)));
    options.classifier.append(...Object.keys(choices.classifiers).map((name) => new Option(name)));
    for (const value of choices.features) {
      const box = element("input", { type: "checkbox", name: "features", value, checked: value === "Zoning" });
      const words = value.replace("DirectionalDistanceDistribution", "Distances (DDD)").replace(/([a-z])([A-Z])/g, "$1 $2");
      $("bench-features").append(element("label", { className: "inline" }, box, words));
    }
    showParameters();
    options.hidden = false;
  }
  await show(await ask("ui/workbench/status"));
}

options.classifier.onchange = showParameters;
options.onsubmit = guarded(async () => show(await ask("ui/workbench/train", experiment())));
$("bench-test").onclick = guarded(async () => show(await ask("ui/workbench/test", experiment())));
$("bench-cancel").onclick = guarded(async () => show(await ask("ui/workbench/cancel", {})));
$("bench-save").onclick = () => element("a", { href: "ui/workbench/save", download: "" }).click();
onFile("bench-load", async (file) => {
  const form = new FormData();
  form.append("file", file);
  await show(await ask("ui/workbench/load", form));
});
$("bench-wrong").onchange = guarded(() => browse(0));
$("bench-previous").onclick = guarded(() => browse(Math.max(0, page - 1)));
$("bench-next").onclick = guarded(() => browse(page + 1));
