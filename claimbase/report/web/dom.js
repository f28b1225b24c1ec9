// Making elements, and handing text to the user. Users' text enters the page through text nodes alone.
"use strict";

const byId = (id) => document.getElementById(id);
const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";

/** `what` is a tag with its classes, as in "p.aside". A plain object among the children holds properties. */
function element(what, ...children) {
  const [tag, ...classes] = what.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const child of children.flat(Infinity).filter(isShown)) {
    if (child.constructor === Object) Object.assign(made, child);
    else made.append(child);
  }
  return made;
}

const fill = (parent, ...children) => parent.replaceChildren(...children.flat(Infinity).filter(isShown));
const joined = (parts, between = " · ") => parts.filter(isShown).flatMap((part, at) => (at ? [between, part] : [part]));
const button = (label, onclick, more = {}) => element("button", label, { type: "button", onclick, ...more });
const advice = (...children) => element("p.empty", children);

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Shows the text too, since a browser may refuse the clipboard to a file. */
async function offer(place, label, name, text) {
  const status = element("span", { role: "status" });
  const area = element("textarea", { value: text.replace(/^\ufeff/, ""), readOnly: true, rows: 8, ariaLabel: label });
  fill(place, element("p.toolbar", status, button(`Download ${name}`, () => download(name, text))), area);
  try {
    await navigator.clipboard.writeText(area.value);
    status.textContent = `The ${label} is copied.`;
  } catch {
    area.select();
    status.textContent = `The ${label} is selected. Press Ctrl+C or ⌘C to copy it.`;
  }
}
