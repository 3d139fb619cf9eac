// Steps through a figure's frames, and fetches the figures that follow a verdict. Without this the
// last frame shows, and a reload brings the rest.

const PLAY_MILLISECONDS = 9000;
const RETRY_MILLISECONDS = 2000;

function addPlayer(player) {
  const frames = [...player.closest(".plot").querySelectorAll(".frame")];
  const [button, slider, position] = player.children;
  let timer = null;

  const show = (number) => {
    const frame = frames[number - 1];
    for (const other of frames) other.hidden = other !== frame;
    slider.value = number;
    position.textContent = frame.dataset.step || `${number} / ${frames.length}`;
    const words = [frame.dataset.position, frame.querySelector(".caption")?.textContent];
    slider.setAttribute("aria-valuetext", words.filter(Boolean).join(": "));
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = button.dataset.play;
  };
  const play = () => {
    if (slider.valueAsNumber === frames.length) show(1);
    button.textContent = button.dataset.pause;
    timer = setInterval(() => {
      show(slider.valueAsNumber + 1);
      if (slider.valueAsNumber === frames.length) pause();
    }, Math.min(PLAY_MILLISECONDS / frames.length, 1200));
  };

  button.addEventListener("click", () => (timer ? pause() : play()));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  show(frames.length);
  player.hidden = false;
}

// The server holds each request until the figures are drawn, or answers 204 after a while.
async function fetchFigures(notice) {
  const link = notice.querySelector("a");
  while (notice.isConnected) {
    link.hidden = true;
    const response = await fetch(notice.dataset.source).catch(() => null);
    const html = response?.status === 200 && (await response.text().catch(() => null));
    if (html) {
      if (!notice.isConnected) return; // A newer report has taken its place.
      document.getElementById("figures").outerHTML = html;
      document.querySelectorAll("#figures .player").forEach(addPlayer);
      return;
    }
    link.hidden = response?.status === 204;
    if (response?.status >= 400 && response.status < 500) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

export function wakeFigures(root) {
  root.querySelectorAll(".player").forEach(addPlayer);
  root.querySelectorAll("#figures [data-source]").forEach(fetchFigures);
}

wakeFigures(document);
