
// The queue, the authors' cards and the tables of commits.
const PAGE = { queue: 10, minor: 10, authors: 10, commits: 20, picked: 10 };
const MEMBERS = 8;
const limit = (list) => Math.max(PAGE[list], +choice(`show-${list}`) || 0);
let queued = rows;
let ordered = commits;

// Makes elements of what the templates deferred. That markup was escaped like all the rest.
function unfold(node) {
  const deferred = $(":scope > noscript", node);
  if (deferred) deferred.outerHTML = deferred.textContent;
}

function openFold(node) {
  unfold(node);
  node.open = true;
}

function paginate(list, total) {
  const more = $(`#${list} > .more`);
  more.hidden = total <= limit(list);
  more.textContent = `Show more (${number(total - limit(list))} left)`;
  const empty = $(`#${list} .empty`);
  if (empty) empty.hidden = total > 0;
}

// An episode stays whole if any of its commits fits, since ticking it ticks them all.
function order() {
  const [, key] = sorting();
  const best = new Map();
  for (const commit of chosen) {
    const row = commit.finding?.row;
    if (row) best.set(row, Math.min(best.get(row) ?? Infinity, key(commit)));
  }
  queued = [...best.keys()].sort((a, b) => best.get(a) - best.get(b) || a.rank - b.rank);
  const newest = (a, b) => b.time - a.time || b.position - a.position;
  ordered = chosen.toSorted(choice("sort") ? (a, b) => key(a) - key(b) || newest(a, b) : newest);
}

// An episode first shows a few of its commits that fit the filters. The others come on request.
function showMembers(row) {
  if (row.commits.length === 1) return;
  const fitting = row.commits.filter(fits);
  const inTurn = [...fitting, ...row.commits.filter((commit) => !fits(commit))];
  const most = +choice(`show-episode-${row.rank}`) || Math.min(MEMBERS, fitting.length);
  const shown = new Set([...inTurn.slice(0, most), byAnchor.get(place)]);
  const members = all(".member", row.node);
  members.forEach((node, at) => node.classList.toggle("shown", shown.has(row.commits[at])));
  const left = row.commits.filter((commit) => !shown.has(commit)).length;
  make($(".more", row.node), { "data-rank": row.rank, "data-left": number(left) }, []).hidden = !left;
  $(".more", row.node).textContent = `Show more of this episode (${number(left)} left)`;
  $(".plain pre", row.node).textContent ||= row.commits.map(plainLine).join("\n");
}

function plainLine(commit) {
  const refs = refsOf(commit).map((ref) => data.refs[ref][1]);
  const some = [...refs.slice(0, 100), ...(refs.length > 100 ? [`${number(refs.length - 100)} more`] : [])].join(", ");
  return [commit.sha, homeName(commit), day(commit), authorOf(commit), some && `(${some})`, commit.subject].filter(Boolean).join("  ");
}

function showMoreMembers(row) {
  const folded = all(".member:not(.shown)", row.node);
  const most = Math.max(MEMBERS, row.commits.length - folded.length) * 3;
  writeAddress({ [`show-episode-${row.rank}`]: most }, { step: false });
  showMembers(row);
  $("summary", folded.find((node) => node.matches(".shown"))).focus();
}

const rowsOf = (list) => queued.filter((row) => row.list === list);

// Paper has every row, but of the minor ones only what the reader unfolded.
function showRows(list) {
  const wanted = rowsOf(list);
  const shown = printing && list === "queue" ? wanted : wanted.slice(0, limit(list));
  for (const node of all(`#${list} > .rows > .row.shown`)) node.classList.remove("shown");
  let previous = null;
  for (const row of shown) {
    const next = previous ? previous.nextElementSibling : row.node.parentNode.firstElementChild;
    if (next !== row.node) next.before(row.node);
    row.node.classList.add("shown");
    showMembers(row);
    addTicks(row);
    previous = row.node;
  }
  paginate(list, printing && list === "queue" ? 0 : wanted.length);
  return [shown.length, wanted.length];
}

function showQueue() {
  if (!rows.length) return;
  const [shown, wanted] = showRows("queue");
  $("#queue h2 small").textContent = findings.length && wanted
    ? `${number(shown)} of ${count(wanted, "row")}, sorted by ${sorting()[0].toLowerCase()}` : "";
  $("#queue > .rows").hidden = !wanted && queued.length > 0;
  $("#queue .empty").hidden = queued.length > 0;
  if (!$("#minor")) return;
  showRows("minor");
  const left = rowsOf("minor").flatMap((row) => row.commits).filter(fits).length;
  $("#minor").hidden = !left;
  $("#minor-left").textContent = activeFilters().length ? `The filters leave ${number(left)}.` : "";
}

function showAuthors() {
  if (!$("#authors")) return;
  let total = 0;
  for (const card of all(".person")) {
    const wanted = ["author", "repository"].every((name) => !choice(name) || FILTERS[name](choice(name))(card.dataset));
    const shown = wanted && ++total <= limit("authors");
    card.classList.toggle("shown", shown);
    if (shown) unfold(card);
  }
  paginate("authors", total);
}

function commitRow(commit) {
  const id = html("code", { title: commit.sha }, commit.sha.slice(0, 10));
  const { commitUrl } = homeOf(commit);
  const verdict = [data.verdictLabels[commit.verdict], commit.finding?.severity, commit.finding?.code].filter(Boolean).join(", ");
  return html("tr", {},
    html("td", {}, commitUrl && commit.sha !== data.staged ? html("a", { href: commitUrl + commit.sha }, id) : id),
    html("td", {}, clip(commit.subject, 300), html("small", {}, [homeName(commit), commit.excuse].filter(Boolean).join(" · "))),
    html("td", {}, authorOf(commit)),
    html("td", {}, day(commit)),
    html("td", { class: `verdict ${commit.verdict}` },
      commit.finding ? html("a", { href: `#${commit.finding.anchor}` }, verdict) : verdict),
    html("td", {}, commit.p === null ? "" : commit.p < 1e-4 ? commit.p.toExponential(0) : commit.p.toPrecision(2)));
}

function showTable(list, entries) {
  const shown = entries.slice(0, limit(list));
  const body = html("tbody", {});
  for (const commit of shown) body.append(commitRow(commit));
  $(`#${list} tbody`).replaceWith(body);
  paginate(list, entries.length);
  return shown.length;
}

function showLists() {
  showQueue();
  showAuthors();
  showTicks();
  if (!$("#commits")) return;
  const how = choice("sort") ? `sorted by ${sorting()[0].toLowerCase()}` : "newest first by author date";
  const note = byFindings() ? ". This filter knows findings only, so other commits are left out" : "";
  $("#commits h2 small").textContent = `${number(showTable("commits", ordered))} of ${number(ordered.length)}, ${how}${note}`;
}

// The focus moves to the first new item, since the button moves away or goes.
function showMore(list) {
  const had = limit(list);
  writeAddress({ [`show-${list}`]: had * 3 }, { step: false });
  if (list === "picked") showPicked();
  else showLists();
  const item = all(`#${list} > .rows > .row.shown, #${list} :is(.person.shown, tbody tr)`)[had];
  const target = $("summary", item) ?? make(item, { tabindex: -1 }, []);
  target.focus();
}
