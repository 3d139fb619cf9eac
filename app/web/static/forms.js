// What every page's forms share. They all work without it.

import { hidden } from "./visit.js";

// A page that Back brings out of memory still has its forms' ids, and the server would take a new
// use of one for a repeat of the last.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const field of document.getElementsByName("form_id")) {
    field.value = crypto.getRandomValues(new Uint32Array(8)).join("-");
  }
});

// If the form cannot be saved, the error page shows these fields, under their labels.
addEventListener("submit", ({ target: form }) => {
  if (!form.querySelector("[name=form_id]")) return;
  for (const mark of form.querySelectorAll("[data-edit]")) mark.remove();
  for (const field of form.querySelectorAll("textarea[name], input[name]:not([type=hidden])")) {
    if (field.value === field.defaultValue || !field.labels.length) continue;
    const mark = hidden("edited", `${field.name} ${field.labels[0].textContent.trim()}`);
    mark.dataset.edit = "";
    form.append(mark);
  }
});

// The answer to a form gets an address, so that Back and Reload need not send the form again.
const { answerAt } = document.body.dataset;
if (answerAt) {
  for (const form of document.querySelectorAll("form:not([action])")) {
    form.setAttribute("action", location.pathname + location.search);
  }
  for (const link of document.querySelectorAll("a[href^='?']")) link.href = link.href;
  history.replaceState(null, "", answerAt + location.hash);
}
