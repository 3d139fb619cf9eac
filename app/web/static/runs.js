// Run, a typed call, and live mode. Nothing here moves the focus.

import { wakeFigures } from "./figures.js";
import { announce, ask, exercisePath, parse, showTrouble } from "./requests.js";

const PAUSE_MILLISECONDS = 900;
const LIVE_KEY = "ndkata-live";

const result = document.getElementById("run-result");
const live = document.getElementById("live");

export function offerRuns(editor) {
  let next, running, timer, shownCode;
  const markStale = () => result.classList.toggle("stale", shownCode !== editor.code);

  // One at a time; of those asked for meanwhile, only the last is sent.
  async function run(wish = {}) {
    clearTimeout(timer);
    next = wish;
    if (running) return;
    running = result.ariaBusy = true;
    while (next) {
      const [{ call = "", quietly }, { code }] = [next, editor];
      next = null;
      try {
        const answer = await ask(`${exercisePath}/runs`, { code, call });
        showTrouble("run");
        if (!next && !(quietly && code !== editor.code)) show(parse(answer.text), code, quietly);
      } catch (refusal) {
        showTrouble("run", refusal);
      }
    }
    running = result.ariaBusy = false;
  }

  function show(content, code, quietly) {
    result.replaceChildren(content);
    shownCode = code;
    markStale();
    wakeFigures(result);
    editor.mark(result, code, { reveal: !quietly });
    if (quietly) return;
    result.scrollTop = 0;
    // As much as fits is brought into view, and the last of these wins. A call is made for its value.
    const verdict = result.querySelector(".verdict");
    const value = result.querySelector(".typed.status-passed .value");
    for (const part of [verdict.nextElementSibling, verdict, value, value?.firstElementChild]) {
      part?.scrollIntoView({ block: "nearest" });
    }
    announce(result.querySelector(".summary").textContent);
  }

  document.getElementById("run").addEventListener("click", () => run());
  document.getElementById("call-form").addEventListener("submit", (event) => {
    event.preventDefault();
    run({ call: document.getElementById("call").value });
  });
  live.addEventListener("change", () => {
    if (live.checked) run({ quietly: true });
    else clearTimeout(timer);
    remembered(() => localStorage.setItem(LIVE_KEY, live.checked));
  });
  live.checked = remembered(() => localStorage.getItem(LIVE_KEY)) === "true";

  return {
    run,
    changed() {
      markStale();
      clearTimeout(timer);
      if (live.checked) timer = setTimeout(run, PAUSE_MILLISECONDS, { quietly: true });
    },
  };
}

function remembered(use) {
  try {
    return use();
  } catch {
    return null; // Storage is forbidden, so the choice lasts as long as the page.
  }
}
