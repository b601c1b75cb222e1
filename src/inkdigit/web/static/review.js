import { $, ask, complain, guarded, inWords, percent, pictureWith } from "./common.js";

// Made anew on each load: a duplicated tab would inherit a stored one.
const tab = crypto.getRandomValues(new Uint32Array(3)).join("-");
const typed = $("review-typed");
const fetched = new Map();
let who = sessionStorage.getItem("who");
let current = null;
let busy = false;

function field(key) {
  if (!fetched.has(key)) {
    const coming = ask(`ui/review/fields/${key}`);
    coming.catch(() => fetched.delete(key));
    fetched.set(key, coming);
  }
  return fetched.get(key);
}

function showProgress({ done, total, checked, wrong, rate }) {
  $("review-side").hidden = false;
  $("review-count").textContent = `${done} of ${total} decided`;
  $("review-progress").value = total ? done / total : 1;
  $("review-rate").textContent = checked
    ? `Of ${checked} sampled readings that had skipped review, ${wrong} wrong: ${percent(rate.value)} ` +
      `(95% interval ${percent(rate.low)} to ${percent(rate.high)}).`
    : "A random sample of accepted readings is mixed in, to measure the real error rate.";
}

async function show(state) {
  showProgress(state);
  for (const key of fetched.keys()) if (!state.next.includes(key)) fetched.delete(key);
  [current] = state.next.map(field);
  current = await current;
  $("review-field").hidden = !current;
  $("review-finished").hidden = Boolean(current);
  if (!current) return;
  const { name, reading, crop, context, problem } = current;
  $("review-crop").src = crop ?? "data:,";
  const where = [name, reading.source, reading.page > 1 && `page ${reading.page}`];
  const why = inWords(reading.reasons.filter((reason) => reason !== "low_confidence"));
  $("review-about").textContent = [...where, why, problem].filter(Boolean).join(" · ");
  $("review-context").replaceChildren(context ? pictureWith(context, [{ box: reading.box, label: "", kind: "drawn" }]) : "");
  typed.value = reading.value ?? reading.text;
  typed.focus();
  typed.select();
}

// One request at a time, so that a key cannot decide a field that is not yet on the screen.
const alone = (handler) =>
  guarded(async () => {
    if (busy) return;
    busy = true;
    try {
      await handler();
    } finally {
      busy = false;
    }
  });

async function decide(answer) {
  if (!current) return;
  try {
    await show(await ask(`ui/review/fields/${current.key}`, { tab, who, typed: answer }));
  } catch (error) {
    if (error.status !== 409) throw error;
    await show(await ask("ui/review/next", { tab }));
    complain(error.message);
  }
}

export async function openReview() {
  const state = await ask("ui/review/next", { tab });
  $("review-name").hidden = Boolean(who);
  return who ? show(state) : $("review-name").who.focus();
}

$("review-name").onsubmit = guarded(({ target }) => {
  who = target.who.value.trim();
  sessionStorage.setItem("who", who);
  return openReview();
});
$("review-answer").onsubmit = alone(() => decide(typed.value));
$("review-unreadable").onclick = alone(() => decide(null));
$("review-undo").onclick = alone(async () => show(await ask("ui/review/undo", { tab })));
$("review-export").onclick = guarded(async () => {
  $("review-exported").textContent = `Written to ${(await ask("ui/review/export", {})).folder}`;
});
addEventListener("keydown", (event) => {
  if ($("review-page").hidden || !who) return;
  const button = { ArrowUp: "review-undo", "?": "review-unreadable" }[event.key];
  if (button || (event.key === "Enter" && event.repeat)) event.preventDefault();
  if (button && !event.repeat) $(button).click();
});
