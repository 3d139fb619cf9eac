// Refuses a file that is over its input's `data-max-bytes`, before any of it is sent.

for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  // A browser's own bubble soon goes, so the words also stay under the input.
  const words = input.dataset.tooLarge;
  const refusal = Object.assign(document.createElement("p"), { className: "alert", role: "alert", textContent: words });
  input.addEventListener("change", () => {
    const isTooLarge = [...input.files].some((file) => file.size > Number(input.dataset.maxBytes));
    input.setCustomValidity(isTooLarge ? words : "");
    if (isTooLarge) input.after(refusal);
    else refusal.remove();
  });
}
