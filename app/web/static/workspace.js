// The exercise page: ties the editor to drafts, runs, submitting and the history.

import { keepDraft, openingCode, takeVisitorsCode } from "./draft.js";
import { createEditor } from "./editor.js";
import { wakeFigures } from "./figures.js";
import { announce, ask, exercisePath, isInLms, parse, showTrouble, state } from "./requests.js";
import { offerRuns } from "./runs.js";
import { currentTab, openTab } from "./tabs.js";

const RETRY_MILLISECONDS = 2000;

const byId = (id) => document.getElementById(id);
const form = document.querySelector(".answer");
const [box, send, replaced] = [byId("code"), byId("send"), byId("replaced")];
const offered = box.value;
// A resent answer has the same key, and so is the same submission. An edit makes a new one.
let edits = 0;
let beforeReplacing, afterReplacing;

const editor = createEditor(box, {
  code: openingCode,
  nonce: state.nonce,
  shortcuts: {
    "Mod-Enter": () => runs.run(),
    "Mod-Shift-Enter": () => form.requestSubmit(),
    "Mod-s": () => draft.save(),
  },
  onChange() {
    edits += 1;
    draft.changed();
    runs.changed();
  },
});
const draft = keepDraft(editor, replace);
const runs = offerRuns(editor);

function replace(code, words = state.words.restored) {
  if (code !== editor.code) {
    [beforeReplacing, afterReplacing] = [editor.code, code];
    replaced.firstElementChild.textContent = words;
    replaced.hidden = false;
  }
  editor.replace(code);
}

async function submit() {
  const { code } = editor;
  const key = `${form.elements.key.value}-${edits}`;
  const { task } = byId("terms").dataset;
  const answer = await ask(`${exercisePath}/submissions${task ? `?task=${task}` : ""}`, { code, key });
  draft.submitted(code);
  replaced.hidden = true;
  draft.save();
  await showVerdict(JSON.parse(answer.text).id);
  if (document.querySelector("#report .status-internal")) edits += 1;
  openTab("report");
  document.querySelector(".reading").scrollIntoView();
}

// The server holds each request until there is a verdict, or answers 204 after a while.
async function showVerdict(id) {
  let answer;
  while (answer?.status !== 200) {
    try {
      answer = await ask(`/submissions/${id}/report`);
    } catch (refusal) {
      if (!refusal.mayPass) throw refusal;
      showTrouble("submit", refusal);
    }
    if (answer?.status !== 200) await new Promise((go) => setTimeout(go, RETRY_MILLISECONDS));
  }
  showTrouble("submit");
  for (const part of [...parse(answer.text).children]) byId(part.id).replaceWith(part);
  openTab(currentTab());
  const report = byId("report");
  wakeFigures(report);
  editor.mark(report, report.dataset.code);
  announce([...report.querySelectorAll(".summary, .mistake > h2")].map((part) => part.textContent).join(" "));
}

async function whileGrading(work) {
  // Not `disabled`, which would throw away the keyboard's place.
  if (send.ariaDisabled) return;
  const words = send.textContent;
  Object.assign(send, { ariaDisabled: true, textContent: state.words.grading });
  try {
    await work();
  } catch (refusal) {
    if (refusal.status === 403 && !isInLms) form.submit(); // Leads through signing in, with the code.
    else showTrouble("submit", refusal);
  }
  Object.assign(send, { ariaDisabled: null, textContent: words });
}

form.addEventListener("submit", (event) => {
  if (!state.person && !isInLms) return;
  event.preventDefault();
  whileGrading(submit);
});

replaced.querySelector("button").addEventListener("click", () => {
  // What was typed since would be lost, so then the Undo can itself be undone.
  const typedSince = editor.code !== afterReplacing;
  replace(beforeReplacing);
  replaced.hidden = !typedSince;
  editor.focus();
});
byId("reset-code").addEventListener("click", () => replace(state.starter, state.words.reset));
byId("upload").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (!target.files.length) return;
  try {
    // More than the limit is enough to be told the limit.
    const answer = await ask("/source-text", target.files[0].slice(0, 2 ** 19));
    replace(JSON.parse(answer.text).code, state.words.uploaded);
    showTrouble("upload");
  } catch (refusal) {
    showTrouble("upload", refusal);
  }
  target.value = "";
});

byId("history").addEventListener("opened", async ({ target }) => {
  if (!state.person) return;
  // Failing that, the panel keeps what it has: at first, a link to the same list.
  const answer = await ask(`${exercisePath}/history`).catch(() => null);
  const attempts = answer && parse(answer.text).getElementById("attempts");
  if (attempts) target.replaceChildren(attempts);
});
document.querySelector(".reading").addEventListener("click", (event) => {
  const link = event.target.closest("a.restore, a[href='#solution']");
  if (!link) return;
  event.preventDefault();
  if (link.hash) {
    openTab("solution");
    byId("solution").focus();
  } else {
    replace(link.closest(".attempt").querySelector(".whole").textContent);
    editor.focus();
  }
});

// Code that came some other way takes the draft's place as an edit, which can be undone.
const arrived = offered !== state.saved ? offered : takeVisitorsCode();
if (arrived !== undefined && arrived !== editor.code) replace(arrived);
const address = new URL(location);
address.searchParams.delete("restore"); // Or a reload would restore it again.
history.replaceState(history.state, "", address);

editor.mark(byId("report"), byId("report").dataset.code);
const waiting = document.querySelector("[data-waiting]");
if (waiting) whileGrading(() => showVerdict(waiting.dataset.waiting));
