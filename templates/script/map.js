
// The map of styles. Each repository has its own, since positions do not compare between them.
const NAMED = 20;
let spots = [];

// Where a name goes: at the end of a line from its dot, clear of every dot and every other name.
function labelPlace(spot, half, taken, width, height) {
  // A line may start under a neighbour's dot, but crosses no other.
  const apart = taken.spots.filter(({ x, y, r }) => Math.hypot(x - spot.x, y - spot.y) > r + spot.r);
  const obstacles = [...taken.names, ...apart.map(({ x, y, r }) => [x, y, r, r])];
  for (const reach of [12, 26, 44, 66, 92]) {
    for (let turn = 0; turn < 12; turn++) {
      const [cos, sin] = [Math.cos(turn * 5 * Math.PI / 6), Math.sin(turn * 5 * Math.PI / 6)];
      const along = (distance) => [spot.x + distance * cos, spot.y + distance * sin];
      const end = along(spot.r + reach);
      const upright = Math.abs(cos) < 0.1;
      const box = [end[0] + (upright ? 0 : Math.sign(cos) * (half + 3)), end[1] + (upright ? sin * 9 : 0), half, 7];
      const inside = box[0] > half && box[0] < width - half && box[1] > 8 && box[1] < height - 8;
      const clear = ([x, y, wide, tall], others) =>
        others.every(([x2, y2, wide2, tall2]) => Math.abs(x - x2) > wide + wide2 || Math.abs(y - y2) > tall + tall2);
      const line = Array.from({ length: reach / 4 }, (_, at) => [...along(spot.r + 4 * at + 4), 1, 1]);
      if (inside && clear(box, [...taken.dots, ...taken.names, ...taken.lines]) && line.every((bit) => clear(bit, obstacles))) {
        return { start: along(spot.r), end, box, line };
      }
    }
  }
  return null;
}

function drawMap() {
  const chart = $("#map");
  if (!chart) return;
  $("#map-others").replaceChildren();
  const repository = data.repositories.length === 1 ? data.repositories[0]
    : data.repositories.find(({ name }) => name === choice("repository"));
  const isChosen = (author) => data.authors[author] === choice("author");
  const places = (repository?.places ?? [])
    .toSorted((a, b) => isChosen(b[0]) - isChosen(a[0]) || (b[4] > 0) - (a[4] > 0) || b[3] - a[3]);
  chart.parentNode.hidden = places.length < 2;
  if (places.length < 2) return;
  chart.parentNode.classList.toggle("tall", places.length > 4);
  const height = places.length > 4 ? 440 : 250;
  const width = frame(chart, height);
  const most = Math.max(1, ...places.map((place) => place[3]));
  const spread = (axis, room) => {
    const values = places.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (value) => room / 2 + (room - 80) * (value - (low + high) / 2) / (high - low || 1);
  };
  const [across, up] = [spread(1, width), spread(2, height)];
  spots = places.map(([author, a, b, size, flagged]) => (
    { author, size, flagged, x: across(a), y: height - up(b), r: 3 + 10 * Math.sqrt(size / most) }));
  const taken = { spots, dots: spots.map(({ x, y, r, flagged }) => [x, y, ...Array(2).fill(r + (flagged ? 10 : 3))]), names: [], lines: [] };
  const groups = spots.map((spot, at) => {
    const { author, size, flagged, x, y, r } = spot;
    const about = `${data.authors[author]}: ${count(size, "commit")}${flagged ? `, ${number(flagged)} to review` : ""}`;
    const look = `${flagged ? "ringed" : ""} ${choice("author") && !isChosen(author) ? "faded" : ""}`;
    const group = svg("g", { class: look, "data-author": author, tabindex: at ? -1 : 0, role: "button", "aria-label": about },
      svg("circle", { cx: x, cy: y, r }));
    spot.node = group;
    const name = data.authors[author].replace(/^(.{21}).{2,}$/u, "$1…");
    const label = at < NAMED && labelPlace(spot, name.length * 3.3, taken, width, height);
    if (label) {
      const { start: [x1, y1], end: [x2, y2], box, line } = label;
      taken.names.push(box);
      taken.lines.push(...line);
      const anchor = Math.abs(box[0] - x2) < 1 ? "middle" : box[0] > x2 ? "start" : "end";
      group.append(svg("line", { x1, y1, x2, y2 }),
        svg("text", { x: x2 + { start: 3, middle: 0, end: -3 }[anchor], y: box[1] + 4, "text-anchor": anchor }, name));
    }
    return [r, group];
  });
  chart.replaceChildren(...groups.sort((a, b) => b[0] - a[0]).map(([, group]) => group));
}

// Dots overlap, so the pointer means the nearest centre, whichever is drawn on top. Those about as near follow.
function spotsAt({ target, clientX, clientY, pointerType }) {
  if (target.matches("text")) return spots.filter(({ node }) => node.contains(target));
  const at = new DOMPoint(clientX, clientY).matrixTransform($("#map").getScreenCTM().inverse());
  const from = ({ x, y }) => Math.hypot(x - at.x, y - at.y);
  const slack = pointerType === "touch" ? 12 : 3;
  return spots.filter((spot) => from(spot) <= spot.r + slack).sort((a, b) => from(a) - from(b));
}

function pointOnMap(spot) {
  for (const one of spots) one.node.classList.toggle("pointed", one === spot);
  $("#map-pointed").textContent = spot?.node.ariaLabel ?? "";
}

function chooseOnMap([first, ...others]) {
  if (!first || !$("#filters")) return;
  const name = data.authors[first.author];
  const top = $("#map").getBoundingClientRect().top;
  setFilters({ author: name === choice("author") ? "" : name });
  if (others.length) {
    $("#map-others").append("Also at this spot: ", ...others.slice(0, 12).map(({ author }) =>
      html("button", { type: "button", "data-author": author }, clip(data.authors[author], 40))));
  }
  // The lists above have changed in length.
  scrollBy(0, $("#map").getBoundingClientRect().top - top);
  focusOnMap(spots.find(({ author }) => author === first.author));
}

// The map is one stop for Tab.
function focusOnMap(spot) {
  for (const one of spots) one.node.tabIndex = one === spot ? 0 : -1;
  spot.node.focus({ preventScroll: true });
  pointOnMap(spot);
}

function mapKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const line = spots.toSorted((a, b) => a.x - b.x || a.author - b.author);
  const at = line.findIndex(({ node }) => node === event.target);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
  if (step) focusOnMap(line[Math.max(0, Math.min(line.length - 1, at + step))]);
  else if (["Enter", " "].includes(event.key)) chooseOnMap([line[at]]);
  else return;
  event.preventDefault();
}

function listenToMap() {
  $("#map").addEventListener("click", (event) => chooseOnMap(spotsAt(event)));
  $("#map").addEventListener("pointermove", (event) => pointOnMap(spotsAt(event)[0]));
  $("#map").addEventListener("keydown", mapKey);
  $("#map-others").addEventListener("click", ({ target }) =>
    chooseOnMap(spots.filter(({ author }) => String(author) === target.dataset.author)));
}
