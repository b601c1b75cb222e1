export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;
export const inWords = (reasons) => reasons.join(", ").replaceAll("_", " ");

// Children are appended as nodes or as text, never parsed as HTML.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function pictureWith({ width, height, picture }, marks) {
  const size = Math.max(width / 40, height / 35);
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  svg.append(shape("image", { href: picture, width, height, preserveAspectRatio: "none" }));
  for (const { box, label, kind } of marks.filter((mark) => mark.box)) {
    const [x, y, across, down] = box;
    const text = shape("text", { x, y: Math.max(size, y - size / 4), "font-size": size }, label);
    svg.append(shape("g", { class: kind }, shape("rect", { x, y, width: across, height: down }), text));
  }
  return svg;
}

export async function ask(path, body) {
  const json = body !== undefined && !(body instanceof Blob || body instanceof FormData);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: json ? { "content-type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch(() => { throw new Error("The server is not answering."); });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (response.ok) return answer;
  const detail = answer.detail.map?.((each) => `${each.loc.at(-1)}: ${each.msg}`).join("\n");
  throw Object.assign(new Error(detail ?? answer.detail), { status: response.status });
}

export function complain(message) {
  $("problem").textContent = message ?? "";
  $("problem").hidden = !message;
}

// For event handlers: whatever goes wrong is shown.
export const guarded = (handler) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  complain(null);
  try {
    await handler(event);
  } catch (error) {
    complain(error.message);
  }
};

// Choosing the same file again must count as a change.
export function onFile(id, handler) {
  $(id).onchange = guarded(({ target }) => {
    const [file] = target.files;
    target.value = "";
    return file && handler(file);
  });
}
