// Comforts for the code box, which works without them: Ctrl+Enter submits, and edits that are not
// submitted yet outlast a reload or a change of language in this tab.

const box = document.querySelector(".answer textarea:not([readonly])");

if (box) {
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) box.form.requestSubmit();
  });

  const key = location.pathname;
  const markChanges = () => {
    document.getElementById("unsubmitted").hidden = box.value === box.defaultValue;
  };
  box.value = sessionStorage.getItem(key) ?? box.value;
  markChanges();
  box.addEventListener("input", () => {
    sessionStorage.setItem(key, box.value);
    markChanges();
  });
}

// A report means that the code arrived, so the exercise page has nothing left to keep.
if (box && document.querySelector(".report")) {
  const exercise = new URL(box.form.action).pathname;
  if (sessionStorage.getItem(exercise) === box.defaultValue) sessionStorage.removeItem(exercise);
}

// The next person at a shared computer must not find them.
document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());
