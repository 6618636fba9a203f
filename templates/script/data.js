"use strict";
// The report's data, and helpers. Text from the repository only ever becomes text nodes.
document.documentElement.classList.add("live");
const $ = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const clip = (text, most) => text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;

function make(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => make(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  make(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Paper is laid out only after the script has run, so its width is taken to be A4's.
let printing = false;
function frame(chart, height) {
  const width = printing ? 650 : Math.max(240, chart.clientWidth);
  make(chart, { viewBox: `0 0 ${width} ${height}`, height }, []);
  return width;
}

const SEVERITIES = ["high", "medium", "low"];
const data = JSON.parse($("#data").textContent);
const commits = data.commits.sha.map((sha, at) => ({
  sha,
  position: at,
  repository: data.commits.repository[at],
  upstream: data.upstreams[data.commits.upstream[at]],
  author: data.commits.author[at],
  identity: data.commits.identity[at],
  time: data.commits.time[at],
  zone: data.commits.zone[at],
  verdict: data.verdicts[data.commits.verdict[at]],
  p: data.commits.p[at],
  subject: data.commits.subject[at],
  excuse: data.excuses[data.commits.excuse[at]],
  finding: null,
}));

// The queue's rows in order of rank, each in the list "queue" or "minor". Their commits gain a `finding`.
const rows = data.queue.map(({ list, findings }, rank) => {
  const row = { rank, list, node: null, commits: findings.map(({ position }) => commits[position]) };
  findings.forEach((finding, at) => { row.commits[at].finding = { ...finding, row }; });
  return row;
});
const listed = rows.flatMap((row) => row.commits);
const findings = listed.filter((commit) => commit.finding.severity);
const byAnchor = new Map(listed.map((commit) => [commit.finding.anchor, commit]));

const localTime = (commit) => commit.time + 60 * commit.zone;
const dayOf = (time) => new Date(time * 1000).toISOString().slice(0, 10);
const day = (commit) => dayOf(localTime(commit));
const authorOf = (commit) => data.authors[commit.author];
const repositoryOf = (commit) => data.repositories[commit.repository];
const refsOf = (commit) => data.refSets[commit.finding?.refSet] ?? [];

// A commit that a pin brings belongs to another repository than the one that accepts it.
const homeOf = (commit) => commit.upstream ?? repositoryOf(commit);
const homeName = (commit) => data.merged || commit.upstream ? homeOf(commit).name : "";
