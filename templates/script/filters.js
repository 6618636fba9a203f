
// The filters and the orders, and the controls for them.
let fits = () => true;
let chosen = commits;

const midnight = (date) => Date.parse(`${date}T00:00:00Z`) / 1000;

// A clone can have a branch twice, as its own and as a remote's.
const branchOf = (ref) => data.refs[ref][0].replace(/^refs\/remotes\/[^/]+\//, "refs/heads/");

// Each takes the reader's value, and gives a test of a commit.
const FILTERS = {
  text(value) {
    const text = value.trim().toLowerCase();
    const authors = data.authors.map((name) => name.toLowerCase().includes(text));
    const identities = data.identities.map((identity) => identity.includes(text));
    const refs = data.refs.map((names) => names.some((name) => name.toLowerCase().includes(text)));
    const refSets = data.refSets.map((set) => set.some((ref) => refs[ref]));
    return (commit) => authors[commit.author] || identities[commit.identity] || commit.sha.startsWith(text)
      || commit.subject.toLowerCase().includes(text) || homeName(commit).toLowerCase().includes(text)
      || (commit.finding && (commit.finding.terms.includes(text) || refSets[commit.finding.refSet]));
  },
  severity: (value) => (commit) => commit.finding?.severity === value,
  kind: (value) => (commit) => commit.finding?.kinds.includes(value),
  code: (value) => (commit) => commit.finding?.code === value,
  pusher: (value) => (commit) => commit.finding?.pushers.includes(value),
  repository: (value) => (commit) => repositoryOf(commit).name === value,
  ref(value) {
    const ref = data.refs.findIndex(([name]) => name === value);
    return (commit) => refsOf(commit).includes(ref);
  },
  only() {
    const lone = data.refSets.map((set) => new Set(set.map(branchOf)).size === 1);
    return (commit) => lone[commit.finding?.refSet];
  },
  author: (value) => (commit) => authorOf(commit) === value,
  verdict: (value) => (commit) => commit.verdict === value,
  from(value) {
    const start = midnight(value);
    return (commit) => localTime(commit) >= start;
  },
  to(value) {
    const end = midnight(value) + 86400;
    return (commit) => localTime(commit) < end;
  },
};
const activeFilters = () => Object.keys(FILTERS).filter(choice);

// The report has these facts for findings alone, so a total by them is not one of all commits.
const byFindings = () => ["ref", "only", "code", "pusher"].some(choice);

// Each has a label, and a key that puts commits in rising order.
const LAST = Number.MAX_SAFE_INTEGER;
const KIND_ORDER = Object.keys(data.kinds);
const SORTS = {
  "": ["Severity", (commit) => commit.finding?.row.rank ?? LAST],
  foreign: ["Least typical", (commit) => commit.p ?? LAST],
  newest: ["Newest", (commit) => -commit.time],
  oldest: ["Oldest", (commit) => commit.time],
  kind: ["Kind", (commit) => commit.finding?.kinds.length ? KIND_ORDER.indexOf(commit.finding.kinds[0]) : LAST],
  repository: ["Repository", (commit) => commit.repository],
  ref: ["Ref", (commit) => refsOf(commit)[0] ?? LAST],
  author: ["Author", (commit) => commit.author],
};
const sorting = () => SORTS[Object.hasOwn(SORTS, choice("sort")) ? choice("sort") : ""];

// For each menu: the keys that a commit has, and the options as [key, value, label].
const named = (names) => names.map((name) => [name, name, name]);
const indexed = (names) => names.map((name, at) => [at, name, name]);
const MENUS = {
  severity: [(commit) => [commit.finding?.severity], named(SEVERITIES)],
  kind: [(commit) => commit.finding?.kinds ?? [], Object.entries(data.kinds).map(([kind, label]) => [kind, kind, label])],
  code: [(commit) => [commit.finding?.code], named(["live", "removed"])],
  pusher: [(commit) => commit.finding?.pushers ?? [], named([...new Set(listed.flatMap(({ finding }) => finding.pushers))].sort())],
  repository: [(commit) => [commit.repository], data.merged ? indexed(data.repositories.map(({ name }) => name)) : []],
  ref: [refsOf, data.refs.map((ref, at) => [at, ...ref])],
  author: [(commit) => [commit.author], indexed(data.authors)],
  verdict: [(commit) => [commit.verdict], data.verdicts.map((verdict) => [verdict, verdict, data.verdictLabels[verdict]])],
};
const OF_ANY_COMMIT = ["repository", "author", "verdict"];
const counted = new Map();

function tally(name, list) {
  const [keysOf] = MENUS[name];
  const seen = new Map();
  for (const commit of list) {
    if (!commit.finding && !OF_ANY_COMMIT.includes(name)) continue;
    for (const key of keysOf(commit)) seen.set(key, (seen.get(key) ?? 0) + 1);
  }
  return seen;
}

// A forger writes the dates, so a preset goes back from the report's own day, and has no end.
const PRESETS = [[1, "Since the day before"], [7, "Last 7 days"], [30, "Last 30 days"], [90, "Last 90 days"], [365, "Last year"]]
  .map(([days, label]) => [dayOf((data.made ?? Date.now() / 1000) - days * 86400), label]);

function buildFilters() {
  for (const [name, [, options]] of Object.entries(MENUS)) {
    const seen = tally(name, options.length ? commits : []);
    const offered = options.filter(([key]) => seen.has(key)).map(([key, value, label]) => [key, label, new Option(label, value)]);
    counted.set(name, offered);
    for (const [, , option] of offered) $(`#by-${name}`).append(option);
    $(`#by-${name}`).parentNode.hidden = !offered.length;
  }
  $("#by-only").parentNode.hidden = $("#by-ref").parentNode.hidden;
  for (const [name, [label]] of Object.entries(SORTS)) {
    if (counted.get(name)?.length !== 0) $("#by-sort").append(new Option(label, name));
  }
  for (const [from, label] of PRESETS) $("#by-period").append(new Option(label, from));
}

// An option's number is what choosing it would leave, with the other filters as they are.
function countOptions(tests) {
  for (const [name, offered] of counted) {
    if (!offered.length) continue;
    const others = tests.filter(([other]) => other !== name);
    const seen = tally(name, choice(name) ? commits.filter((commit) => others.every(([, test]) => test(commit))) : chosen);
    for (const [key, label, option] of offered) {
      const text = `${label} (${number(seen.get(key) ?? 0)})`;
      if (option.textContent !== text) option.textContent = text;
    }
  }
}

// A value that this report lacks is added, so that the control shows why nothing is left.
function showChoices() {
  for (const field of all("#filters [name]:not(#by-only, #by-period)")) {
    const value = choice(field.name);
    if (field.value === value) continue;
    if (field.options && field.name !== "sort" && ![...field.options].some((option) => option.value === value)) {
      field.append(new Option(`${value} (0)`, value));
      field.parentNode.hidden = false;
    }
    field.value = value;
  }
  $("#by-only").checked = Boolean(choice("only"));
  const isPreset = !choice("to") && (!choice("from") || PRESETS.some(([from]) => from === choice("from")));
  $("#by-period").value = isPreset ? choice("from") : "own";
}

// What a control's new value changes in the address.
function changesOf(field) {
  if (field.name === "period") return { from: field.value, to: "" };
  if (field.name === "only") return { only: field.checked ? "yes" : "" };
  return { [field.name]: field.value };
}

function periodWarning() {
  const tests = ["from", "to"].filter(choice).map((name) => FILTERS[name](choice(name)));
  if (commits.some((commit) => tests.every((test) => test(commit)))) return "";
  if (midnight(choice("from")) > midnight(choice("to"))) return "This period ends before it starts.";
  const [first, last] = [Math.min, Math.max].map((outer) => commits.map(localTime).reduce((a, b) => outer(a, b)));
  return `No commit is dated in this period. The dates run from ${dayOf(first)} to ${dayOf(last)}.`;
}

function term(name) {
  if (name === "only") return choice("ref") ? "on no other ref" : "on one ref only";
  const labels = { kind: data.kinds, verdict: data.verdictLabels }[name] ?? {};
  return `${name === "text" ? "search" : name} ${Object.hasOwn(labels, choice(name)) ? labels[choice(name)] : choice(name)}`;
}

// The forger writes the date and the name, so a filter never hides a finding in silence.
function describeFilters() {
  const active = activeFilters();
  $("#clear").hidden = !active.length;
  const kept = new Set(listed.filter(fits).map((commit) => commit.finding.row));
  const hidden = findings.filter((commit) => !kept.has(commit.finding.row));
  const high = hidden.filter((commit) => commit.finding.severity === "high").length;
  const whole = byFindings() ? count(listed.length, "finding") : count(commits.length, "commit");
  $("#filtered").value = !active.length ? ""
    : `Filtered to ${number(chosen.length)} of ${whole}: ${active.map(term).join(", ")}.`
      + (hidden.length ? ` This hides ${count(hidden.length, "finding")}${high ? `, ${number(high)} of them high` : ""}.` : "");
  $("#no-period").value = periodWarning();
}

function choose() {
  const tests = activeFilters().map((name) => [name, FILTERS[name](choice(name))]);
  fits = (commit) => tests.every(([, test]) => test(commit));
  chosen = commits.filter(fits);
  if (!$("#filters")) return;
  countOptions(tests);
  showChoices();
  describeFilters();
}
