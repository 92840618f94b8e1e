// The report's table and panes. page.cpp writes the data. What comes from files is only ever
// given to textContent or an attribute.
"use strict";

const rowHeight = 24;
const lineHeight = 17;
const byId = (id) => document.getElementById(id);

function make(tag, text = "", attributes = {}) {
  const element = document.createElement(tag);
  element.textContent = text;
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  return element;
}

// The table has a row for each stage of each input. Only those in view are in the document.

const inputs = JSON.parse(byId("inputs").textContent);
const rows = inputs.flatMap((input, index) => {
  const stages = inputs[input.sameAs ?? index].stages;
  return (stages.length ? stages : [{}]).map((stage, part) => ({...stage, input, index, part}));
});
const counted = (count, noun) => (count ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : []);
const columns = [
  {title: "Name", key: (row) => row.input.name},
  {title: "Stage", key: (row) => row.stage},
  {title: "Instructions", key: (row) => row.instructions},
  {title: "SPIR-V bytes", key: (row) => row.bytes},
  {
    title: "Resources",
    key: (row) => row.stage && row.buffers + row.images + row.samplers,
    text: (row) => [...counted(row.buffers, "buffer"), ...counted(row.images, "image"),
                    ...counted(row.samplers, "sampler")].join(", "),
  },
  {title: "Wave model", key: (row) => row.waveModel},
  {title: "Result", key: (row) => row.input.error ?? row.input.state},
];
const cellsOf = (row) => columns.map((column) => String((column.text ?? column.key)(row) ?? ""));
const collator = new Intl.Collator(undefined, {numeric: true});
let sorted = rows;
let listed = rows;
let selected;

function drawRows() {
  const first = Math.max(0, Math.floor(byId("table").scrollTop / rowHeight) - 10);
  byId("rows").style.height = `${listed.length * rowHeight}px`;
  byId("rows").style.paddingTop = `${first * rowHeight}px`;
  byId("rows").replaceChildren(...listed.slice(first, first + 32).map((row, i) => {
    const element = make("div", "", {role: "row", "aria-rowindex": first + i + 2,
                                     "aria-selected": row === selected});
    element.append(...cellsOf(row).map((text) => make("div", text, {role: "gridcell", title: text})));
    element.lastChild.classList.toggle("error", "error" in row.input);
    element.onclick = () => choose(row);
    return element;
  }));
}

function filterRows() {
  const words = byId("filter").value.toLowerCase().split(" ").filter(Boolean);
  listed = sorted.filter((row) => words.every((word) => {
    row.text ??= [...cellsOf(row), row.input.state].join(" ").toLowerCase();
    return row.text.includes(word);
  }));
  byId("count").textContent = `${listed.length} of ${rows.length} rows`;
  byId("table").setAttribute("aria-rowcount", listed.length + 1);
  byId("table").scrollTop = 0;
  drawRows();
}

function sortRows(column, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of byId("head").children) {
    other.removeAttribute("aria-sort");
  }
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) => sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  const hasKey = (row) => column.key(row) !== undefined;
  sorted = sorted.filter(hasKey).sort((a, b) => compare(column.key(a), column.key(b)))
                 .concat(sorted.filter((row) => !hasKey(row)));
  filterRows();
}

function scrollToRow(row) {
  const table = byId("table");
  const top = listed.indexOf(row) * rowHeight;
  if (top >= 0) {
    table.scrollTop = Math.min(top, Math.max(table.scrollTop, top + 2 * rowHeight - table.clientHeight));
  }
}

// The panes. Each line that comes from a guest instruction has its address.

async function listingsOf(index) {
  if (document.readyState === "loading" && !byId(`l${index}`)?.nextElementSibling) {
    await new Promise((resume) => addEventListener("DOMContentLoaded", resume));
  }
  const stored = byId(`l${index}`);
  if (!stored) {
    return [{notes: ["The page has no room for its listings. Give it a report of its own."]}];
  }
  const bytes = Uint8Array.from(atob(stored.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// In pieces, which the browser lays out only when they come into view.
function linesOf({text, addresses}, linked) {
  const lines = text.split("\n").slice(0, -1);
  const width = lines.reduce((most, line) => Math.max(most, line.length), 0);
  const pieces = [];
  lines.forEach((line, i) => {
    if (i % 200 === 0) {
      const height = Math.min(200, lines.length - i) * lineHeight;
      pieces.push(make("div", "", {style: `width: ${width}ch; height: ${height}px`}));
    }
    const address = addresses[i];
    const attributes = address === null ? {} : linked.has(address) ? {"data-address": address} : {class: "unlinked"};
    pieces.at(-1).append(make("div", line, attributes));
  });
  return pieces;
}

function paneOf(title, children) {
  const pane = make("div", "", {class: "pane", tabindex: 0});
  pane.append(...children);
  const section = make("section", "", {class: title});
  section.append(make("h3", title), pane);
  return section;
}

function graphOf(markup) {
  const graph = make("div");
  graph.innerHTML = markup;
  for (const label of graph.querySelectorAll("text")) {
    if (label.textContent.startsWith("0x")) {
      label.dataset.address = Number(label.textContent);
    }
  }
  return graph.children;
}

function hidePanes() {
  for (const section of byId("panes").children) {
    section.hidden = !byId("shown").elements[section.className].checked && byId("panes").children.length > 1;
  }
}

function markLines({target}) {
  const address = target.dataset.address;
  if (!address) {
    return;
  }
  const depthOf = (line) => line.getBoundingClientRect().top - line.closest(".pane").getBoundingClientRect().top;
  for (const pane of document.querySelectorAll(".pane")) {
    pane.querySelectorAll(".marked").forEach((line) => line.classList.remove("marked"));
    const lines = pane.querySelectorAll(`[data-address="${address}"]`);
    lines.forEach((line) => line.classList.add("marked"));
    if (lines.length && !pane.contains(target)) {
      pane.scrollTop += depthOf(lines[0]) - depthOf(target);
    }
  }
}

async function show(row) {
  selected = row;
  scrollToRow(row);
  drawRows();
  const {input} = row;
  const all = await listingsOf(input.sameAs ?? row.index);
  if (row !== selected) {
    return;
  }
  const {notes, panes = {}, graph} = all[row.part] ?? all[0];
  const repeats = "sameAs" in input ? [`The same as ${inputs[input.sameAs].name}.`] : [];
  byId("notes").replaceChildren(
      make("h2", input.name), make("p", input.path), make("p", input.error, {class: "error"}),
      ...[...repeats, ...notes].map((note) => make("p", note)));
  const outputs = [panes.GLSL, panes["SPIR-V"]].filter(Boolean);
  const linked = new Set((outputs.length ? outputs : Object.values(panes)).flatMap((pane) => pane.addresses));
  byId("panes").replaceChildren(
      ...Object.entries(panes).map(([title, listing]) => paneOf(title, linesOf(listing, linked))),
      ...(graph ? [paneOf("Graph", graphOf(graph))] : []));
  hidePanes();
}

// #s7 is input 7, and #s7.1 its second stage.
function choose(row) {
  location.hash = `s${row.index}${row.part ? `.${row.part}` : ""}`;
}

function followLink() {
  const [, index, part = 0] = location.hash.match(/^#s(\d+)(?:\.(\d+))?$/) ?? [];
  const row = rows.find((each) => each.index === Number(index) && each.part === Number(part)) ??
              rows.find((each) => each.stage) ?? rows[0];
  if (row) {
    show(row);
  }
}

for (const column of columns) {
  const heading = make("div", "", {role: "columnheader"});
  heading.append(make("button", column.title));
  heading.onclick = () => sortRows(column, heading);
  byId("head").append(heading);
}
byId("table").onscroll = drawRows;
byId("table").onkeydown = (event) => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  const next = step && listed[listed.indexOf(selected) + step];
  if (next) {
    event.preventDefault();
    choose(next);
  }
};
byId("filter").oninput = filterRows;
byId("shown").onchange = hidePanes;
byId("panes").onclick = markLines;
addEventListener("hashchange", followLink);
filterRows();
followLink();
