
// What the reader chose. It lives in the address, as in #queue&severity=high&from=2026-01-31.
// Filters go by name, so that an address also fits next week's report.
let place = "";
let state = new URLSearchParams();
const choice = (name) => state.get(name) ?? "";

// A sandboxed frame refuses storage. What is kept then lasts as long as the page does.
function memory(storage, key) {
  let value = null;
  try { value = window[storage].getItem(key); } catch {}
  return {
    get: () => value,
    set(text) {
      value = text;
      try { window[storage].setItem(key, text); } catch {}
    },
  };
}
const keptTheme = memory("localStorage", "stylo-audit theme");
const keptTicks = memory("sessionStorage", `stylo-audit ticks ${location.pathname}`);
const keptReason = memory("sessionStorage", `stylo-audit reason ${location.pathname}`);
if (keptTheme.get()) document.documentElement.dataset.theme = keptTheme.get();

function readAddress() {
  const [first, ...rest] = location.hash.slice(1).split("&");
  place = first.includes("=") ? "" : first;
  state = new URLSearchParams((place ? rest : [first, ...rest]).join("&"));
}

// Each step of the history knows which folds were open, so that the browser can scroll back to the same spot.
const folds = () => all("details[id]");
const openFolds = () => folds().filter((node) => node.open).map((node) => node.id);

function keepFolds() {
  const open = openFolds();
  if (!printing && String(open) !== String(history.state?.open)) history.replaceState({ open }, "");
}

function restoreFolds(open) {
  for (const node of folds()) node.open = open.includes(node.id);
  for (const id of open) {
    const node = document.getElementById(id);
    if (node) openFold(node);
  }
}

// An empty value removes its name. A step is what Back undoes.
function writeAddress(changes, { step = true } = {}) {
  for (const [name, value] of Object.entries(changes)) {
    if (name === "place") place = value;
    else if (value) state.set(name, value);
    else state.delete(name);
  }
  const hash = [place, String(state)].filter(Boolean).join("&");
  if (hash === location.hash.slice(1)) return;
  history[step ? "pushState" : "replaceState"]({ open: openFolds() }, "", `#${hash}`);
}
