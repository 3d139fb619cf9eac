// A page that Back brings out of memory still has its forms' ids, and the server would take a new
// use of one for a repeat of the last.

addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const field of document.getElementsByName("form_id")) {
    field.value = crypto.getRandomValues(new Uint32Array(8)).join("-");
  }
});
