// Refuses a file that is over its input's `data-max-bytes`, before any of it is sent.

for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const isTooLarge = [...input.files].some((file) => file.size > Number(input.dataset.maxBytes));
    input.setCustomValidity(isTooLarge ? input.dataset.tooLarge : "");
    // A browser's own bubble soon goes, and a screen reader may miss it.
    document.getElementById(`${input.id}-refusal`).textContent = isTooLarge ? input.dataset.tooLarge : "";
  });
}
