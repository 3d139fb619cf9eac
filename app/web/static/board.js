// Keeps the board up to date in place. What is open stays open, and no form is ever touched.

const board = document.getElementById("board");
const PAUSE_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 30_000;
const KEPT = "[data-edited], [data-kept]";

board.addEventListener("input", ({ target }) => target.form?.setAttribute("data-edited", ""));

const isKept = (node) => node.matches?.(KEPT) || node.querySelector?.("[data-edited]");

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.matches("form") || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const unmatched = new Set(old.childNodes);
  const children = [...fresh.childNodes].map((child) => {
    const twin = [...unmatched].find(
      (node) => node.nodeName === child.nodeName && node.id === child.id,
    );
    if (!twin) return child;
    unmatched.delete(twin);
    update(twin, child);
    return twin;
  });
  for (const node of unmatched) if (!isKept(node)) node.remove();
  arrange(old, children);
}

// Moving a node would take the caret out of it, so the others move around the one with the focus.
function arrange(parent, children) {
  let next = null;
  for (const child of children.toReversed()) {
    const isPlaced = child.parentNode === parent && (!next || precedes(child, next));
    const hasFocus = child.contains(document.activeElement);
    if (hasFocus && !isPlaced) child.after(...children.slice(children.indexOf(child) + 1));
    else if (!isPlaced) parent.insertBefore(child, next);
    next = child;
  }
}

const precedes = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;

async function refresh() {
  const response = await fetch(board.dataset.address, {
    headers: { Accept: "text/html" },
    signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
  });
  const page = document.createElement("template");
  page.innerHTML = await response.text();
  // An error page has none, nor has the page for signing in again.
  const fresh = page.content.getElementById("board");
  if (fresh) update(board, fresh);
  return Boolean(fresh);
}

async function keepUp() {
  const started = performance.now();
  if (!document.hidden) {
    const isLive = await refresh().catch(() => false);
    document.getElementById("live").hidden = !isLive;
    document.getElementById("stale").hidden = isLive;
  }
  // A large class or a busy server is asked less often.
  const took = performance.now() - started;
  setTimeout(keepUp, Math.min(PAUSE_MILLISECONDS + 10 * took, PATIENCE_MILLISECONDS));
}

// "Saved" speaks of one moment, so it outlasts neither a reload nor the next edit.
const address = new URL(location);
address.searchParams.delete("saved");
history.replaceState(null, "", address);
board.addEventListener("input", () => document.getElementById("saved")?.remove());

const linked = document.getElementById(location.hash.slice(1));
if (linked?.matches("details")) linked.open = true;
setTimeout(keepUp, PAUSE_MILLISECONDS);
