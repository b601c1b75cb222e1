import { $, guarded } from "./common.js";
import "./try.js";
import "./layout.js";
import { openReview } from "./review.js";
import { openWorkbench } from "./workbench.js";

const pages = { try: null, review: openReview, layout: null, workbench: openWorkbench };

const route = guarded(() => {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(pages, wanted) ? wanted : "try";
  for (const name of Object.keys(pages)) $(`${name}-page`).hidden = name !== current;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  }
  return pages[current]?.();
});
addEventListener("hashchange", route);
route();
