// Keeps what is typed: at once in this browser, and on the server when typing pauses.

import { browserDraft } from "./browser-drafts.js";
import { ask, exercisePath, showTrouble, state } from "./requests.js";

const PAUSE_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 4000;
const KEEPALIVE_CHARACTERS = 10_000; // Browsers refuse to send much after a page has gone.

const label = document.getElementById("draft-state");
const conflict = document.getElementById("conflict");
const local = browserDraft(state.person, state.exercise);
const unsent = local.read();

export const openingCode = unsent?.code ?? state.saved;

export function keepDraft(editor, replace) {
  let { saved, submitted } = state;
  // Unsent edits build on the revision that they were made on, which may be stale by now.
  let revision = unsent && unsent.code !== saved ? unsent.revision : state.revision;
  let unanswered = [unsent?.sending]; // These may have arrived, though their answers did not.
  let theirs, timer, kept, failed, sending;
  let lastKept = unsent?.code;

  function show() {
    const { code } = editor;
    let word = kept ? "local" : "unsaved";
    if (state.person && !failed && !theirs) word = code === saved ? "saved" : "saving";
    if (code === submitted) word = "submitted";
    const untouched = code === state.starter && code === saved && submitted === null;
    label.textContent = untouched ? "" : state.words[word];
    label.className = word;
    conflict.hidden = !theirs;
  }

  function keepHere() {
    const { code } = editor;
    if (code === saved && !unanswered.length) local.forget(lastKept);
    else {
      kept = local.write({ code, revision, sending: unanswered.at(-1) });
      lastKept = code;
    }
    show();
  }

  async function save() {
    clearTimeout(timer);
    const { code } = editor;
    if (!state.person || sending || theirs || (code === saved && !unanswered.length)) return;
    sending = true;
    if (!unanswered.includes(code)) unanswered.push(code);
    keepHere();
    try {
      const options = { keepalive: code.length < KEEPALIVE_CHARACTERS };
      const answer = await ask(`${exercisePath}/draft`, { code, revision }, options);
      const draft = JSON.parse(answer.text);
      if (answer.status === 409 && !unanswered.includes(draft.code)) theirs = draft;
      else [revision, saved] = [draft.revision, answer.status === 409 ? draft.code : code];
      [unanswered, failed] = [[], null];
    } catch (refusal) {
      failed = refusal;
    }
    sending = false;
    showTrouble("draft", failed);
    keepHere();
    if (!failed || editor.code !== code) timer = setTimeout(save, PAUSE_MILLISECONDS);
    else if (failed.mayPass) timer = setTimeout(save, RETRY_MILLISECONDS);
  }

  // Either way, the version that was not chosen is one Undo away.
  function settle(takeTheirs) {
    const [mine, other] = [editor.code, theirs.code];
    [revision, saved, theirs] = [theirs.revision, other, null];
    replace(other);
    if (!takeTheirs) replace(mine);
    keepHere();
    editor.focus();
  }

  document.getElementById("take-theirs").addEventListener("click", () => settle(true));
  document.getElementById("keep-mine").addEventListener("click", () => settle(false));
  addEventListener("online", save);
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => {
    if (theirs || (editor.code !== saved && !local.holds(editor.code))) event.preventDefault();
  });
  unanswered = unanswered.filter((code) => code !== undefined);
  keepHere();
  save();

  return {
    save,
    changed() {
      keepHere();
      clearTimeout(timer);
      timer = setTimeout(save, PAUSE_MILLISECONDS);
    },
    submitted(code) {
      submitted = code;
      show();
    },
  };
}

// What was typed in this tab before signing in. It is handed over once.
export function takeVisitorsCode() {
  const visitors = browserDraft("", state.exercise);
  const code = state.person ? visitors.read()?.code : undefined;
  if (code !== undefined) visitors.forget(code);
  return code;
}
