
// The chart of scores over time. Dots are found by where they lie, so stacked ones are too.
let plot = null;
let pointed = null;
let picked = [];

// The forger writes the dates, so one from 1970 is pinned to the edge rather than given room.
function timeSpan(judged) {
  const times = Float64Array.from(judged, (commit) => commit.time).sort();
  const usual = times.filter((time) => Math.abs(time - times[times.length >> 1]) < 25 * 365 * 86400);
  const margin = Math.max(3600, (usual.at(-1) - usual[0]) / 60);
  return [usual[0] - margin, usual.at(-1) + margin];
}

function timeTicks(start, end, room) {
  const most = room / 80;
  const [first, last] = [start, end].map((time) => new Date(time * 1000))
    .map((date) => date.getUTCFullYear() * 12 + date.getUTCMonth());
  const ticks = [];
  const add = (time, from, to) => ticks.push([time, new Date(time * 1000).toISOString().slice(from, to).replace("T", " ")]);
  if (last - first >= 4) {
    const step = [1, 2, 3, 6, 12, 24, 60, 120].find((months) => (last - first) / months <= room / (months < 12 ? 65 : 45)) ?? 240;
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

const byRule = (commit) => Boolean(commit.finding?.severity && commit.finding.byRule);

// The axes, and where a commit lies on them. Findings by rule have a lane above the scores.
function axes(shown, width, height) {
  const lane = shown.some(byRule) ? 24 : 0;
  const [left, right, top, bottom] = [74, width - 10, 12 + lane, height - 28];
  const [start, end] = timeSpan(shown);
  const { budget } = data;
  const least = shown.reduce((low, commit) => Math.min(low, commit.p ?? 1), budget / 10);
  const decades = Math.min(Math.ceil(-Math.log10(least)), Math.max(4, Math.ceil(1 - Math.log10(budget))));
  const across = (time) => left + (right - left) * Math.min(1, Math.max(0, (time - start) / (end - start)));
  const up = (p) => bottom - (bottom - top) * Math.min(1, -Math.log10(p) / decades);
  const level = (look, y, label) => [
    svg("line", { class: look, x1: left, x2: right, y1: y, y2: y }),
    svg("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, label)];
  const parts = lane ? level("grid", 12, "by rule") : [];
  for (let decade = 0; decade <= decades; decade++) {
    const label = !decade ? "typical" : decade < 5 ? `1 in ${number(10 ** decade)}` : `1 in 1e${decade}`;
    parts.push(...level("grid", up(10 ** -decade), label));
  }
  for (const [time, label] of timeTicks(start, end, right - left)) {
    const x = across(time);
    parts.push(svg("line", { class: "grid", x1: x, x2: x, y1: bottom, y2: bottom + 6 }),
      svg("text", { x: Math.min(x, width - 3.5 * label.length), y: height - 6, "text-anchor": "middle" }, label));
  }
  if ($("#scores .budget")) {
    parts.unshift(svg("rect", { class: "band", x: left, y: top, width: right - left, height: up(budget) - top }));
    parts.push(svg("line", { class: "threshold", x1: left, x2: right, y1: up(budget), y2: up(budget) }));
  }
  return { parts, x: (commit) => across(commit.time), y: (commit) => byRule(commit) ? 12 : up(commit.p) };
}

function drawTimeline() {
  const chart = $("#timeline");
  if (!chart) return;
  const [width, height] = [frame(chart, 300), 300];
  const shown = chosen.filter((commit) => commit.p !== null || byRule(commit));
  [plot, pointed] = [null, null];
  $("#pointed").textContent = "";
  if (!shown.length) {
    chart.replaceChildren(svg("text", { x: width / 2, y: height / 2, "text-anchor": "middle" }, "No commit with a score fits these filters."));
    return;
  }
  const { parts, x, y } = axes(shown, width, height);
  plot = { shown, x, y };
  // One path holds every quiet commit: an element each would be slow for a long history.
  const dots = new Set();
  for (const commit of shown) {
    if (!commit.finding?.severity) dots.add(Math.round(x(commit)) * height + Math.round(y(commit)));
  }
  const crowd = dots.size / width;
  const d = Array.from(dots, (dot) => `M${Math.floor(dot / height)} ${dot % height}h0`).join("");
  const marks = svg("g", {});
  const flagged = shown.filter((commit) => commit.finding?.severity);
  for (const commit of flagged.sort((a, b) => b.finding.row.rank - a.finding.row.rank)) {
    const { severity } = commit.finding;
    const r = (crowd > 4 ? 3 : 4.5) + (severity === "high" ? 1.5 : 0);
    marks.append(svg("circle", { class: `hit mismatch ${severity}`, cx: x(commit), cy: y(commit), r }));
  }
  chart.replaceChildren(...parts,
    svg("path", { class: "cloud", d, opacity: 0.6, "stroke-width": crowd > 4 ? 1.6 : crowd > 0.5 ? 3 : 5 }),
    marks, svg("circle", { class: "cursor", r: 0 }));
}

// The commits whose dots lie at or under the one that is nearest to a click, findings first.
function commitsAt({ clientX, clientY, pointerType }) {
  if (!plot) return [];
  const click = new DOMPoint(clientX, clientY).matrixTransform($("#timeline").getScreenCTM().inverse());
  const from = ({ x, y }, commit) => Math.hypot(plot.x(commit) - x, plot.y(commit) - y);
  const near = plot.shown.filter((commit) => from(click, commit) <= (pointerType === "touch" ? 22 : 10));
  if (!near.length) return [];
  const nearest = near.reduce((best, commit) => from(click, commit) < from(click, best) ? commit : best);
  const centre = { x: plot.x(nearest), y: plot.y(nearest) };
  const rank = SORTS[""][1];
  return plot.shown.filter((commit) => from(centre, commit) <= (pointerType === "touch" ? 8 : 5))
    .sort((a, b) => rank(a) - rank(b) || from(centre, a) - from(centre, b));
}

function point(commit) {
  pointed = commit;
  make($("#timeline .cursor"), { cx: plot.x(commit), cy: plot.y(commit), r: 9 }, []);
  $("#pointed").textContent = [commit.sha.slice(0, 10), homeName(commit), authorOf(commit),
    day(commit), data.verdictLabels[commit.verdict], commit.finding?.severity, clip(commit.subject, 120)].filter(Boolean).join(" · ");
}

function showPicked() {
  if (!$("#picked")) return;
  $("#picked").hidden = !picked.length;
  $("#picked h3").textContent = `${count(picked.length, "commit")} at this dot`;
  showTable("picked", picked);
}

// A lone finding opens in the queue. Anything else is listed under the chart.
function pick(found) {
  if (!found.length) return;
  point(found[0]);
  if (found.length === 1 && found[0].finding) return goTo(found[0].finding.anchor);
  picked = found;
  showPicked();
  $("#picked h3").focus();
}

function timelineKey(event) {
  if (!plot || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" && pointed) {
    event.preventDefault();
    return pick([pointed]);
  }
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -1, ArrowUp: 1, Home: -Infinity, End: Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  const byScore = /Up|Down/.test(event.key);
  const key = byScore ? (commit) => byRule(commit) ? 1 : -commit.p : (commit) => commit.time;
  const line = plot[byScore ? "byScore" : "byTime"] ??= plot.shown.toSorted((a, b) => key(a) - key(b));
  const at = pointed || !isFinite(step) ? line.indexOf(pointed) + step : line.length - 1;
  point(line[Math.max(0, Math.min(line.length - 1, at))]);
}
