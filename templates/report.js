"use strict";
// Filters, charts and the table of commits. Text from the repository only ever becomes text nodes.
document.documentElement.classList.add("live");
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en");
const data = JSON.parse($("#data").textContent);
const commits = data.commits.map(([sha, author, time, zone, verdict, p, subject, why]) => (
  { sha, author, time, zone, verdict: data.verdicts[verdict], p, subject, why }
)).reverse();
const day = (commit) => new Date((commit.time + 60 * commit.zone) * 1000).toISOString().slice(0, 10);
const PAGE = { queue: 10, authors: 10, commits: 20 };
let limits = { ...PAGE };
let chosen = commits;
let chosenAuthor = null;
let printing = false;

function make(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => make(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  make(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Lists

function paginate(section, total) {
  const more = $(`#${section} .more`);
  more.hidden = total <= limits[section];
  more.textContent = `Show more (${number(total - limits[section])} left)`;
  $(`#${section} .empty`).hidden = total > 0;
}

function showSome(section, selector, fits, limit) {
  if (!$(`#${section}`)) return;
  let total = 0;
  for (const node of all(selector)) node.hidden = !fits(node) || ++total > limit;
  paginate(section, total);
}

function commitRow(commit) {
  const id = html("code", {}, commit.sha.slice(0, 10));
  const linked = data.commitUrl && commit.sha !== data.staged;
  const evidence = document.getElementById(`c-${commit.sha}`);
  return html("tr", {},
    html("td", {}, linked ? html("a", { href: data.commitUrl + commit.sha }, id) : id),
    html("td", {}, commit.subject, html("small", {}, commit.why)),
    html("td", {}, data.names[commit.author]),
    html("td", {}, day(commit)),
    html("td", { class: `verdict ${commit.verdict}` },
      evidence ? html("a", { href: `#c-${commit.sha}` }, commit.verdict) : commit.verdict),
    html("td", {}, commit.p === null ? "" : commit.p < 1e-4 ? commit.p.toExponential(0) : commit.p.toPrecision(2)));
}

function showLists() {
  const ids = new Set(chosen.map((commit) => `c-${commit.sha}`));
  showSome("queue", ".finding", (node) => ids.has(node.id), printing ? Infinity : limits.queue);
  showSome("authors", ".person",
    (node) => chosenAuthor === null || +node.dataset.author === chosenAuthor, limits.authors);
  if (!$("#commits")) return;
  const shown = chosen.slice(0, limits.commits);
  $("#commits tbody").replaceChildren(...shown.map(commitRow));
  $("#commits h2 small").textContent = `${number(shown.length)} of ${number(chosen.length)}, newest first`;
  paginate("commits", chosen.length);
}

// Charts

// The forger writes the dates, so one from 1970 is pinned to the edge rather than given room.
function timeSpan(judged) {
  const times = judged.map((commit) => commit.time).sort((a, b) => a - b);
  const usual = times.filter((time) => Math.abs(time - times[times.length >> 1]) < 25 * 365 * 86400);
  const margin = Math.max(3600, (usual.at(-1) - usual[0]) / 60);
  return [usual[0] - margin, usual.at(-1) + margin];
}

function timeTicks(start, end, most) {
  const [first, last] = [start, end].map((time) => new Date(time * 1000))
    .map((date) => date.getUTCFullYear() * 12 + date.getUTCMonth());
  const ticks = [];
  const add = (time, from, to) => ticks.push([time, new Date(time * 1000).toISOString().slice(from, to).replace("T", " ")]);
  if (last - first >= 4) {
    const step = [1, 2, 3, 6, 12, 24, 60, 120].find((months) => (last - first) / months <= most) ?? 240;
    for (let month = Math.ceil((first + 1) / step) * step; month <= last; month += step) {
      add(Date.UTC(Math.floor(month / 12), month % 12) / 1000, 0, step < 12 ? 7 : 4);
    }
  } else {
    const step = 3600 * ([1, 3, 6, 12, 24, 48, 168, 336].find((hours) => (end - start) / 3600 / hours <= most) ?? 1008);
    for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
      add(time, ...(step < 86400 ? [5, 16] : [0, 10]));
    }
  }
  return ticks;
}

function frame(chart) {
  const [width, height] = [Math.max(240, chart.clientWidth), +chart.getAttribute("height")];
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return [width, height];
}

function drawTimeline() {
  const chart = $("#timeline");
  if (!chart) return;
  const [width, height] = frame(chart);
  const [left, right, top, bottom] = [74, width - 8, 10, height - 26];
  const judged = commits.filter((commit) => commit.p !== null);
  const [start, end] = timeSpan(judged);
  const least = judged.reduce((low, commit) => Math.min(low, commit.p), data.budget / 10);
  const decades = Math.min(Math.ceil(-Math.log10(least)), Math.max(4, Math.ceil(1 - Math.log10(data.budget))));
  const x = (time) => left + (right - left) * Math.min(1, Math.max(0, (time - start) / (end - start)));
  const y = (p) => bottom - (bottom - top) * Math.min(1, -Math.log10(p) / decades);
  const rule = (look, at) => svg("line", { class: look, x1: left, x2: right, y1: at, y2: at });
  const parts = [svg("rect", { class: "band", x: left, y: top, width: right - left, height: y(data.budget) - top })];
  for (let decade = 0; decade <= decades; decade++) {
    const at = y(10 ** -decade);
    parts.push(rule("grid", at), svg("text", { x: left - 8, y: at + 4, "text-anchor": "end" },
      decade ? `1 in ${number(10 ** decade)}` : "typical"));
  }
  for (const [time, label] of timeTicks(start, end, (right - left) / 90)) {
    parts.push(svg("line", { class: "grid", x1: x(time), x2: x(time), y1: bottom, y2: bottom + 6 }));
    if (x(time) < width - 3.5 * label.length) {
      parts.push(svg("text", { x: x(time), y: height - 5, "text-anchor": "middle" }, label));
    }
  }
  const shown = chosen.filter((commit) => commit.p !== null);
  // One path holds every quiet commit: an element each would be slow for a long history.
  const dots = new Set(shown.filter((commit) => commit.verdict === "match")
    .map((commit) => `M${Math.round(x(commit.time))} ${Math.round(y(commit.p))}h0`));
  const crowd = dots.size / width;
  parts.push(
    svg("path", { class: "cloud", d: [...dots].join(""), opacity: 0.6, "stroke-width": crowd > 4 ? 1.6 : crowd > 0.5 ? 3 : 5 }),
    rule("threshold", y(data.budget)));
  for (const commit of shown.filter((commit) => commit.verdict !== "match")) {
    parts.push(svg("circle", { class: `hit ${commit.verdict}`, cx: x(commit.time), cy: y(commit.p), r: crowd > 4 ? 3.5 : 5, "data-sha": commit.sha },
      svg("title", {}, `${data.names[commit.author]}, ${day(commit)}: ${commit.subject}`)));
  }
  parts.push(svg("text", { class: "alert", x: left + 8, y: top + 17 }, "mismatch"));
  chart.replaceChildren(...parts);
}

function drawMap() {
  const chart = $("#map");
  if (!chart) return;
  const [width, height] = frame(chart);
  const places = data.places.toSorted((a, b) => (b[0] === chosenAuthor) - (a[0] === chosenAuthor) || b[3] - a[3]);
  const most = places.reduce((high, place) => Math.max(high, place[3]), 1);
  const spread = (axis, room) => {
    const values = places.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (value) => room / 2 + (room - 70) * (value - (low + high) / 2) / (high - low || 1);
  };
  const [across, up] = [spread(1, width), spread(2, height)];
  const spots = places.map(([author, a, b, size, findings]) => ({
    author, size, findings, x: across(a), y: height - up(b), r: 3 + 10 * Math.sqrt(size / most),
    look: chosenAuthor === null || author === chosenAuthor ? "" : "faded",
  }));
  const dots = spots.map(({ author, size, findings, x, y, r, look }) =>
    svg("circle", { class: findings ? `ringed ${look}` : look, cx: x, cy: y, r, "data-author": author },
      svg("title", {}, `${data.names[author]}: ${number(size)} commits`)));
  // Boxes are a centre and half sizes. A name goes where it covers no other name and no big dot.
  const taken = spots.slice(0, 25).map(({ x, y, r }) => [x, y, r, r]);
  const labels = [];
  for (const { author, x, y, r, look } of spots.slice(0, 25)) {
    const name = data.names[author].replace(/^(.{21}).{2,}$/u, "$1…");
    const half = name.length * 3.2;
    const sides = [[x, y - r - 9], [x, y + r + 9], [x + r + half + 3, y], [x - r - half - 3, y]]
      .map(([middle, line]) => [Math.min(width - half, Math.max(half, middle)), line]);
    const free = sides.find(([middle, line]) => taken.every(([x2, y2, wide, tall]) =>
      Math.abs(middle - x2) > half + wide || Math.abs(line - y2) > 7 + tall));
    const side = free ?? (labels.length ? null : sides[0]);
    if (!side) continue;
    taken.push([...side, half + 4, 7]);
    labels.push(svg("text", { class: look, x: side[0], y: side[1] + 4, "text-anchor": "middle" }, name));
  }
  chart.replaceChildren(...dots, ...labels);
}

function draw() {
  drawTimeline();
  drawMap();
}

// Controls

function filter() {
  const [author, verdict, typed] = all("#filters :is(select, input)").map((field) => field.value);
  const text = typed.trim().toLowerCase();
  chosenAuthor = author === "" ? null : +author;
  chosen = commits.filter((commit) => (chosenAuthor === null || commit.author === chosenAuthor)
    && (!verdict || commit.verdict === verdict)
    && (!text || commit.sha.startsWith(text) || commit.subject.toLowerCase().includes(text)));
  const active = Boolean(author || verdict || text);
  $("#clear").hidden = !active;
  $("#filtered").value = active ? `Filtered to ${number(chosen.length)} of ${number(commits.length)} commits` : "";
  limits = { ...PAGE };
  showLists();
  draw();
}

function clear() {
  for (const field of all("#filters :is(select, input)")) field.value = "";
  filter();
}

function reveal(id) {
  const finding = document.getElementById(id);
  if (!finding?.matches(".finding")) return;
  if (!chosen.some((commit) => `c-${commit.sha}` === id)) clear();
  limits.queue = Math.max(limits.queue, all(".finding").indexOf(finding) + 1);
  showLists();
  finding.open = true;
  finding.scrollIntoView();
  finding.querySelector("summary").focus();
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

const theme = $("#theme");
theme.ariaPressed = matchMedia("(prefers-color-scheme: dark)").matches;
theme.addEventListener("click", () => {
  theme.ariaPressed = theme.ariaPressed !== "true";
  document.documentElement.dataset.theme = theme.ariaPressed === "true" ? "dark" : "light";
});
$("#filters")?.addEventListener("input", filter);
document.addEventListener("click", ({ target }) => {
  if (target.matches("#clear")) {
    clear();
    $("#by-author").focus();
  } else if (target.matches(".more")) {
    limits[target.closest("section").id] *= 3;
    showLists();
  } else if (target.matches(".copy")) {
    copy(target);
  } else if (target.matches(".hit")) {
    reveal(`c-${target.dataset.sha}`);
  } else if (target.matches("a[href^='#c-']")) {
    reveal(target.hash.slice(1));
  } else if (target.matches("#map circle") && $("#filters")) {
    $("#by-author").value = +target.dataset.author === chosenAuthor ? "" : target.dataset.author;
    filter();
  }
});
let folded = [];
addEventListener("beforeprint", () => {
  printing = true;
  folded = all("details:not([open])");
  for (const details of folded) details.open = true;
  showLists();
});
addEventListener("afterprint", () => {
  printing = false;
  for (const details of folded) details.open = false;
  showLists();
});
addEventListener("resize", draw);
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
showLists();
draw();
reveal(location.hash.slice(1));
