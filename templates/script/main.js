
// Joins the controls to the address, and the address to what is shown.
function draw() {
  drawTimeline();
  drawMap();
}

function update() {
  choose();
  order();
  picked = [];
  showPicked();
  showLists();
  draw();
}

// Each list starts again from its first page.
function setFilters(changes, options) {
  const pages = Object.fromEntries([...state.keys()].filter((name) => name.startsWith("show-")).map((name) => [name, ""]));
  writeAddress({ ...pages, ...changes, place: "" }, options);
  update();
  showLoneMinor();
}

// Filters that leave only minor findings are taken to ask for them.
function showLoneMinor() {
  if (activeFilters().length && queued.length && !rowsOf("queue").length) $("#minor").open = true;
}

const noFilters = () => Object.fromEntries(Object.keys(FILTERS).map((name) => [name, ""]));

// Shows the section or the finding that the address names.
function arrive() {
  const commit = byAnchor.get(place);
  const node = document.getElementById(place);
  if (commit) {
    const { row } = commit.finding;
    if (!queued.includes(row)) {
      writeAddress(noFilters(), { step: false });
      update();
    }
    const needed = rowsOf(row.list).indexOf(row) + 1;
    if (needed > limit(row.list)) {
      writeAddress({ [`show-${row.list}`]: needed }, { step: false });
      showLists();
    }
    showMembers(row);
    for (let fold = node; fold; fold = fold.parentNode.closest("details")) openFold(fold);
    $("summary", node).focus();
  } else if (node?.matches("section")) {
    make(node, { tabindex: -1 }, []).focus();
  }
  node?.scrollIntoView();
}

function goTo(name) {
  keepFolds();
  writeAddress({ place: name });
  arrive();
}

// After Back, Forward or a reload, the page is as it was left, and the browser scrolls. A new address is followed.
function follow() {
  const left = history.state;
  readAddress();
  const kept = keptTicks.get() ?? choice("ticked");
  setTicks(left || !choice("ticked") ? kept : choice("ticked"));
  update();
  if (left) {
    restoreFolds(left.open);
  } else {
    showLoneMinor();
    arrive();
  }
  keepFolds();
}

function onClick(event) {
  const { target } = event;
  if (target.matches("#clear")) {
    setFilters(noFilters());
    $("#by-text").focus();
  } else if (target.matches(".members > .more")) {
    showMoreMembers(rows[target.dataset.rank]);
  } else if (target.matches(".more")) {
    showMore(target.parentNode.id);
  } else if (target.matches(".copy")) {
    copy(target);
  } else if (target.matches(".tick")) {
    tick(target);
  } else if (target.matches("#untick")) {
    setTicks("");
    showTicks();
    $("#queue .shown summary")?.focus();
  } else if (target.closest("#timeline")) {
    pick(commitsAt(event));
  } else if (target.matches(".opener")) {
    target.ariaExpanded = target.ariaExpanded !== "true";
  } else if (target.matches("a[href^='#']") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goTo(target.hash.slice(1));
  }
}

// All that is typed into one field at a time is one step for Back.
function listenToFilters() {
  let typingIn = null;
  $("#filters").addEventListener("input", ({ target }) => {
    setFilters(changesOf(target), { step: target !== typingIn });
    typingIn = target.matches("input:not(#by-only)") ? target : null;
  });
  $("#filters").addEventListener("focusout", () => { typingIn = null; });
  addEventListener("popstate", () => { typingIn = null; });
  $("#filters").addEventListener("submit", (event) => event.preventDefault());
}

function listenToTheme() {
  const theme = $("#theme");
  theme.ariaPressed = keptTheme.get() ? keptTheme.get() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.addEventListener("click", () => {
    theme.ariaPressed = theme.ariaPressed !== "true";
    keptTheme.set(theme.ariaPressed === "true" ? "dark" : "light");
    document.documentElement.dataset.theme = keptTheme.get();
  });
}

// Paper has a line for each row, and evidence for the first few and those that the reader opened.
function listenToPrinter() {
  const IN_FULL = 3;
  let folded = [];
  addEventListener("beforeprint", () => {
    printing = true;
    showLists();
    draw();
    const inFull = rowsOf("queue").slice(0, IN_FULL)
      .flatMap(({ node }) => [$("details", node), $(".member.shown > details", node)]);
    folded = [$("#more-highlights"), ...inFull].filter((fold) => fold && !fold.open);
    folded.forEach(openFold);
  });
  addEventListener("afterprint", () => {
    for (const fold of folded) fold.open = false;
    printing = false;
    showLists();
    draw();
  });
}

addEventListener("DOMContentLoaded", () => {
  for (const node of all("#queue .row")) rows[node.dataset.rank].node = node;
  all("details:not([id])").forEach((node, at) => { node.id = `fold-${at}`; });
  if ($("#filters")) {
    buildFilters();
    listenToFilters();
  }
  if ($("#map")) listenToMap();
  listenToTheme();
  listenToPrinter();
  document.addEventListener("click", onClick);
  document.addEventListener("toggle", ({ target }) => {
    if (target.open) unfold(target);
    keepFolds();
  }, true);
  $("#reason").value = keptReason.get() ?? "";
  $("#reason").addEventListener("input", () => {
    keptReason.set($("#reason").value);
    showTicks();
  });
  $("#timeline")?.addEventListener("keydown", timelineKey);
  // A phone fires this whenever its address bar slides away.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) draw();
    width = innerWidth;
  });
  addEventListener("popstate", follow);
  follow();
});
