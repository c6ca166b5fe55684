// Without this script, and on paper, the quotes stand one below another.
const PAUSE_MS = 3000;
const MS_PER_CHARACTER = 50;

for (const carousel of document.querySelectorAll(".carousel")) {
  const slides = [...carousel.querySelectorAll("figure")];
  if (slides.length < 2) continue;
  const part = (selector) => carousel.querySelector(selector);
  let shown = 0;
  let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let timer;

  function move(step, play) {
    shown = (shown + step + slides.length) % slides.length;
    playing = play;
    slides.forEach((slide, place) => slide.classList.toggle("shown", place === shown));
    part(".place").textContent = `${shown + 1} of ${slides.length}`;
    part(".play").textContent = playing ? "Pause" : "Play";
    part(".slides").setAttribute("aria-live", playing ? "off" : "polite");
    clearTimeout(timer);
    if (playing) timer = setTimeout(move, PAUSE_MS + MS_PER_CHARACTER * slides[shown].textContent.length, 1, true);
  }

  part(".previous").onclick = () => move(-1, false);
  part(".next").onclick = () => move(1, false);
  part(".play").onclick = () => move(0, !playing);
  carousel.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") move(key === "ArrowLeft" ? -1 : 1, false);
  };
  part("nav").hidden = false;
  carousel.classList.add("turning");
  move(0, playing);
}
