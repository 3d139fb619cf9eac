// Keeps a regrade's progress up to date, and shows the outcome when there is one.

const PAUSE_MS = 1000;
const progress = document.getElementById("regrade-progress");

async function follow() {
  try {
    const response = await fetch(progress.dataset.source);
    if (response.status < 500) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const newer = page.getElementById(progress.id);
      if (!newer) return location.replace(progress.dataset.source);
      progress.replaceChildren(...newer.childNodes);
    }
  } catch {
    // The server may be restarting; the regrade goes on when it is back.
  }
  setTimeout(follow, PAUSE_MS);
}

if (progress) setTimeout(follow, PAUSE_MS);
