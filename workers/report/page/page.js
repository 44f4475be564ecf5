// Conveniences of the report: tabs, filters, downloads and the place in the table of contents.
"use strict";

const MOST_TAB_LETTERS = 200;
const UNFOLDED_CARDS = 6;
const LEAST_ROWS_TO_FILTER = 16;

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function add(parent, tag, properties) {
  return parent.appendChild(make(tag, properties));
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function makeTabs(tabs) {
  const panes = [...tabs.children];
  tabs.classList.add("ready");
  if (panes.length < 2) return;
  const bar = make("span", { className: "chooser" });
  tabs.prepend(bar);
  const show = (chosen) => {
    panes.forEach((pane, index) => (pane.hidden = index !== chosen));
    bar.querySelectorAll("button").forEach((button, index) => (button.ariaPressed = index === chosen));
  };
  if (panes.map((pane) => pane.dataset.label).join("    ").length > MOST_TAB_LETTERS) {
    const list = add(bar, "select", { ariaLabel: "Show", onchange: () => show(list.selectedIndex) });
    for (const pane of panes) add(list, "option", { textContent: pane.dataset.label });
  } else {
    panes.forEach((pane, index) =>
      add(bar, "button", { textContent: pane.dataset.label, onclick: () => show(index) }));
  }
  show(0);
}

function fold(grid) {
  if (grid.children.length <= UNFOLDED_CARDS + 1) return;
  grid.style.setProperty("--beyond-fold", "none");
  const button = make("button", { className: "unfold", textContent: `Show all ${grid.children.length}` });
  button.onclick = () => {
    grid.style.removeProperty("--beyond-fold");
    button.remove();
  };
  grid.after(button);
}

function filterRows(table, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  table.classList.toggle("filtered", words.length > 0);
  for (const row of table.tBodies[0].rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
}

function equipSheet(sheet) {
  const tools = add(sheet.querySelector("header"), "span", { className: "tools" });
  const table = sheet.querySelector("table");
  const rows = table.tBodies[0].rows.length;
  if (rows >= LEAST_ROWS_TO_FILTER) {
    const placeholder = `Filter ${rows} rows`;
    add(tools, "input", { type: "search", placeholder, ariaLabel: placeholder, size: 14,
                          oninput: (event) => filterRows(table, event.target.value) });
  }
  for (const { dataset, content } of sheet.querySelectorAll("template")) {
    add(tools, "button", { textContent: dataset.form, title: `Save as ${dataset.form}`,
                           onclick: () => save(`${sheet.dataset.name}.${dataset.ending}`, content.textContent) });
  }
}

function equipFigure(figure) {
  const text = () => new XMLSerializer().serializeToString(figure.querySelector("svg"));
  add(figure, "button", { textContent: "SVG", title: "Save as SVG",
                          onclick: () => save(`${figure.dataset.name}.svg`, text()) });
}

function markPlace() {
  const links = [...document.querySelectorAll("nav a")];
  const passed = links.filter((link) => document.querySelector(link.hash).getBoundingClientRect().top < 140);
  for (const link of links) link.classList.toggle("current", link === (passed.at(-1) ?? links[0]));
}

document.querySelectorAll(".tabs").forEach(makeTabs);
document.querySelectorAll(".folded").forEach(fold);
document.querySelectorAll(".sheet").forEach(equipSheet);
document.querySelectorAll("figure").forEach(equipFigure);
addEventListener("scroll", markPlace, { passive: true });
markPlace();
