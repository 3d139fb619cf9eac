// Saving loads the editor anew. This puts its author back where they were.

import { EditorView } from "./generated/codemirror.js";

const KEY = "ndkata-editor-place";

const fieldId = (field) => field?.querySelector("label").id;
const sections = (form) => [...form.querySelectorAll("details")];
const scroller = (field) => field.querySelector(".cm-scroller") ?? field.querySelector("textarea, input, select");

export function rememberPlace(form) {
  const fields = [...form.querySelectorAll(".field")];
  // By a field, not by the page's offset, since notices above it come and go.
  const inView = fields.find((field) => !field.closest("details:not([open])") && field.getBoundingClientRect().bottom > 0);
  const focused = document.activeElement.closest(".field");
  const place = {
    address: form.action,
    open: sections(form).filter((each) => each.open).map((each) => each.id),
    scrolled: fields.map((field) => [fieldId(field), scroller(field).scrollTop]),
    anchor: scrollY > 0 ? fieldId(inView) : undefined,
    top: inView?.getBoundingClientRect().top,
    focused: fieldId(focused),
    caret: focused && caretOf(focused),
  };
  // A browser may refuse storage, inside an LMS's frame above all.
  try {
    sessionStorage.setItem(KEY, JSON.stringify(place));
  } catch {}
}

export function restorePlace(form) {
  let place;
  try {
    place = JSON.parse(sessionStorage.getItem(KEY));
    sessionStorage.removeItem(KEY);
  } catch {}
  // A refusal is at the top, and a new file has its own anchor.
  if (place?.address !== form.action || !("saved" in form.dataset) || location.hash) return;
  const find = (id) => document.getElementById(id)?.closest(".field");
  for (const each of sections(form)) each.open = place.open.includes(each.id);
  const focused = find(place.focused);
  if (focused) focus(focused, place.caret);
  for (const [id, top] of place.scrolled) if (top && find(id)) scroller(find(id)).scrollTop = top;
  const anchor = find(place.anchor);
  if (anchor) scrollBy({ top: anchor.getBoundingClientRect().top - place.top, behavior: "instant" });
}

function viewOf(field) {
  const editor = field.querySelector(".cm-editor");
  return editor && EditorView.findFromDOM(editor);
}

const caretOf = (field) => viewOf(field)?.state.selection.main.head ?? scroller(field).selectionEnd;

function focus(field, caret) {
  const view = viewOf(field);
  if (view) {
    view.dispatch({ selection: { anchor: Math.min(caret, view.state.doc.length) } });
    view.focus();
  } else {
    scroller(field).setSelectionRange?.(caret, caret);
    scroller(field).focus({ preventScroll: true });
  }
}
