// Draws the charts one at a time, those in sight first, so that the page answers at once and prints whole.

const MOST_SVG_ROWS = 1500; // more marks than this draw far faster on a canvas

async function drawChart(box) {
  const spec = await unpackJson(box.dataset.spec);
  if (spec.columns) spec.columns = Math.max(1, Math.min(spec.columns, Math.floor((box.clientWidth - 40) / spec.spec.width)));
  const renderer = spec.datasets.rows.length > MOST_SVG_ROWS && !spec.facet ? "canvas" : "svg";
  const { view } = await window.vegaEmbed(box, spec, { renderer, actions: false });
  box.style.setProperty("--width", `${box.querySelector("svg")?.getAttribute("width")}px`);
  view.addEventListener("click", (_, item) => item?.datum?.id != null && openProtein(item.datum.id));

  const figure = box.closest("figure");
  const png = async () => {
    const canvas = await view.toCanvas(4);
    return new Promise((done) => canvas.toBlob(done));
  };
  figure.querySelector("[data-save=svg]").onclick = async () => save(`${figure.dataset.name}.svg`, await view.toSVG());
  figure.querySelector("[data-save=png]").onclick = async () => save(`${figure.dataset.name}.png`, await png());
}

async function drawCharts() {
  const waiting = all(".chart");
  const distance = (box) => Math.abs(box.getBoundingClientRect().top - innerHeight / 3);
  while (waiting.length) {
    waiting.sort((a, b) => distance(a) - distance(b));
    await drawChart(waiting.shift()).catch(console.error);
  }
  document.body.dataset.drawn = "";
}

drawCharts();
