"use strict";
// The page is complete without this. It adds the switch of levels, the tip on a point, and copying.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const colourings = JSON.parse(one("#colourings").textContent);
const points = all("#points use");

function showLevel(level) {
  for (const part of all("[data-only]")) part.toggleAttribute("hidden", part.dataset.only !== level);
  for (const button of all("#switch button")) button.setAttribute("aria-pressed", button.dataset.level === level);
  if (!colourings[level]) return;
  const { groups, looks } = colourings[level];
  for (const point of all("#points [data-part]")) {
    const [name, colour, shape] = looks.at(groups[point.dataset.part] ?? -1);
    point.dataset.group = name;
    point.setAttribute("fill", colour);
    point.setAttribute("href", `#shape${shape}`);
  }
}

function offerLevels() {
  one("#switch").hidden = false;
  for (const level of all("details.level")) level.open = level.firstElementChild.hidden = true;
  for (const button of all("#switch button")) button.addEventListener("click", () => showLevel(button.dataset.level));
  showLevel(one("#answer").dataset.shown);
}

function offerTips() {
  const [plot, tip] = [one("#plot"), one("#tip")];
  const places = points.map((point) => [point.x.baseVal.value, point.y.baseVal.value]);
  const texts = points.map((point) => point.removeChild(point.firstChild).textContent);
  const REACH = 14;
  const follow = (event) => {
    const box = plot.getBoundingClientRect();
    const scale = box.width / one("#plot > svg").viewBox.baseVal.width;
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const distances = places.map((place) => Math.hypot(place[0] * scale - x, place[1] * scale - y));
    const nearest = distances.indexOf(Math.min(...distances));
    one("#points .found")?.classList.remove("found");
    tip.hidden = distances[nearest] > REACH || (event.type === "pointerleave" && event.pointerType === "mouse");
    if (tip.hidden) return;
    points[nearest].classList.add("found");
    const [title, ...rest] = texts[nearest].split("\n");
    tip.textContent = [[title, points[nearest].dataset.group].filter(Boolean).join(" \u00b7 "), ...rest].join("\n");
    tip.style.left = `${Math.max(0, x > box.width / 2 ? x - tip.offsetWidth - REACH : Math.min(x + REACH, box.width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.max(0, y - tip.offsetHeight - REACH)}px`;
  };
  for (const type of ["pointermove", "pointerdown", "pointerleave"]) plot.addEventListener(type, follow);
}

// Word keeps only the styles that stand in the elements themselves.
function forWord(holder) {
  const tables = all("table", holder).map((table) => table.cloneNode(true));
  for (const table of tables) {
    table.style.borderCollapse = "collapse";
    for (const cell of all("th, td", table)) {
      cell.style.padding = "1pt 6pt";
      cell.style.textAlign = cell.classList.contains("text") ? "left" : "right";
      // A spreadsheet would run it as a formula.
      if (/^\s*[=+\-@]/.test(cell.textContent) && !/^[+-]?[\d.,]+(e[+-]?\d+)?%?$/.test(cell.textContent)) cell.prepend("'");
    }
    for (const cell of all("th", table)) cell.style.borderTop = cell.style.borderBottom = "1pt solid black";
    for (const cell of all("tr:last-child td", table)) cell.style.borderBottom = "1pt solid black";
  }
  const lines = (table) => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent.replace(/\s/g, " ")).join("\t"));
  return {
    "text/html": tables.map((table) => table.outerHTML).join("<br>"),
    "text/plain": tables.map((table) => lines(table).join("\n")).join("\n\n"),
  };
}

// Unlike navigator.clipboard, this also works on a page that is served without TLS.
function copy(contents) {
  const fill = (event) => {
    for (const [type, text] of Object.entries(contents)) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isDone = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isDone;
}

function offerCopies(holder) {
  const bar = Object.assign(document.createElement("div"), { className: "copy" });
  const forms = { "Copy for Word": forWord, "Copy as LaTeX": () => ({ "text/plain": holder.dataset.latex }) };
  for (const [title, form] of Object.entries(forms)) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: title });
    button.addEventListener("click", () => {
      button.textContent = copy(form(holder)) ? "Copied" : "Could not copy";
      setTimeout(() => (button.textContent = title), 1500);
    });
    bar.append(button);
  }
  holder.append(bar);
}

if (one("#switch")) offerLevels();
if (points.length) offerTips();
all(".copyable").forEach(offerCopies);
