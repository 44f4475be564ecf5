// Keeps each rating in the browser as it is given, and saves them all as a table.
"use strict";
const page = document.body.dataset.page;
const items = [...document.querySelectorAll("fieldset")];
const radios = (item) => [...item.querySelectorAll("input")];
const rating = (item) => radios(item).find((radio) => radio.checked)?.value ?? "";
let current = items[0];

// A key for each item lets two tabs work on one page without undoing each other.
function withStorage(action) {
  try {
    action(localStorage, (item) => `${page}/${item.id}`);
  } catch {
    document.getElementById("unkept").hidden = false;
    window.onbeforeunload = () => items.some(rating) || undefined;
  }
}

function show() {
  const rated = items.filter(rating).length;
  for (const item of items) {
    item.classList.toggle("current", item === current);
    for (const radio of radios(item)) radio.parentNode.classList.toggle("chosen", radio.checked);
  }
  document.querySelector("progress").value = rated;
  document.getElementById("count").textContent = `${rated} of ${items.length} rated`;
  document.body.classList.toggle("complete", rated === items.length);
}

function restore() {
  withStorage((storage, key) => {
    for (const item of items)
      for (const radio of radios(item)) radio.checked = radio.value === storage.getItem(key(item));
  });
}

function moveOn() {
  const later = items.slice(items.indexOf(current));
  current = [...later, ...items].find((item) => !rating(item)) ?? current;
  document.activeElement.blur();
  current.scrollIntoView({block: "nearest"});
  show();
}

function inView(item) {
  const box = item.getBoundingClientRect();
  return box.bottom > document.querySelector("header").offsetHeight && box.top < innerHeight;
}

function save() {
  const rows = items.map((item, index) => `${page},${index + 1},${rating(item)}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["page,item,rating\n", ...rows], {type: "text/csv"}));
  link.download = `ratings-${page}.csv`;
  link.click();
}

addEventListener("change", (event) => {
  current = event.target.closest("fieldset");
  withStorage((storage, key) => storage.setItem(key(current), rating(current)));
  show();
});

// A key rates the outlined item, but never one that the rater cannot see.
addEventListener("keydown", (event) => {
  const radio = radios(current).find((radio) => radio.value === event.key.toUpperCase());
  if (!radio || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (!inView(current)) return current.scrollIntoView({block: "nearest"});
  radio.click();
  moveOn();
});

addEventListener("focusin", (event) => {
  current = event.target.closest("fieldset") ?? current;
  show();
});
document.getElementById("next").addEventListener("click", moveOn);
document.getElementById("save").addEventListener("click", save);

// If localStorage is touched, even by a listener, before Chromium's main process knows of the page,
// it looks empty and silently keeps nothing. That process answers for IndexedDB only once it knows.
(async () => indexedDB.databases())().catch(() => {}).then(() => {
  addEventListener("storage", () => {
    restore();
    show();
  });
  restore();
  current = items.find((item) => !rating(item)) ?? current;
  show();
});
