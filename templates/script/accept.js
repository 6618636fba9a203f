
// Ticking findings, and the `accept` commands for them.
const acceptable = (commit) => Boolean(commit.finding.acceptId);
const tickName = ({ sha, finding }) => sha.slice(0, 12) + finding.anchor.slice(2 + sha.length);
const tickNames = () => new Set(choice("ticked").split(" ").filter(Boolean));
const boxes = new Map();

function addTicks(row) {
  if ($(".tick", row.node) || !row.commits.every(acceptable)) return;
  const add = (node, group, label) => {
    const box = html("input", { type: "checkbox", class: "tick", "aria-label": `Tick ${label} to accept it` });
    boxes.set(box, group);
    node.prepend(box);
  };
  const name = (commit) => `commit ${commit.sha.slice(0, 10)}`;
  add(row.node, row.commits, `${row.commits.length > 1 ? "the episode of " : ""}${name(row.commits[0])}`);
  all(".member", row.node).forEach((node, at) => add(node, [row.commits[at]], name(row.commits[at])));
}

function tick(box) {
  const names = tickNames();
  for (const commit of boxes.get(box)) names[box.checked ? "add" : "delete"](tickName(commit));
  setTicks([...names].join(" "));
  showTicks();
}

// Ticks are in the address, to be shared. They are also kept apart from it, since Back must not undo them.
function setTicks(ticked) {
  keptTicks.set(ticked);
  writeAddress({ ticked }, { step: false });
}

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// The same as `accept_command` in report/queue.py.
function acceptCommand(group) {
  const kinds = [...new Set(group.flatMap(({ finding }) => finding.afar))].sort().map((kind) => `--kind ${kind}`);
  return ["stylo-audit accept", ...group.map(({ finding }) => finding.acceptId), ...kinds, "--reason"].join(" ");
}

// Each repository keeps its own acceptances, so each has a command.
function showTicks() {
  const names = tickNames();
  const isTicked = (commit) => names.has(tickName(commit));
  for (const [box, group] of boxes) {
    box.checked = group.every(isTicked);
    box.indeterminate = !box.checked && group.some(isTicked);
  }
  const ticked = findings.filter((commit) => acceptable(commit) && isTicked(commit));
  const inQueue = new Set(queued);
  const unseen = ticked.filter((commit) => !inQueue.has(commit.finding.row)).length;
  const reason = $("#reason").value.trim();
  $("#ticked").hidden = !ticked.length;
  $("#ticked b").textContent = `${count(ticked.length, "commit")} ticked${unseen ? `, ${number(unseen)} hidden by the filters` : ""}`;
  $("#commands").replaceChildren(...[...Map.groupBy(ticked, repositoryOf)].map(([{ name }, group]) =>
    html("p", { class: "accept" },
      html("span", { class: "muted" }, data.merged ? `In ${name}:` : "Run:"),
      html("code", {}, acceptCommand(group), ` ${reason ? shellQuoted(reason) : '"..."'}`),
      html("button", { class: "copy", type: "button", "aria-live": "polite" }, "Copy"))));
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
