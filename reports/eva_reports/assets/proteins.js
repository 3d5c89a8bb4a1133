// The searchable table of proteins, a page of rows at a time, and the viewer that a row or a chart's mark opens.

let openProtein = () => {};

function setUpProteins(list, viewer) {
  const columns = JSON.parse(list.querySelector("#protein-columns").textContent);
  const tracks = JSON.parse(list.querySelector("#protein-tracks").textContent);
  const ids = columns[0].cells;
  const isDialog = viewer instanceof HTMLDialogElement;
  const pageSize = isDialog ? 20 : 8;
  const search = list.querySelector("input");
  const searchable = columns.filter((column) => !column.numeric);
  const words = ids.map((_, index) => searchable.map((column) => column.cells[index]).join("\t").toLowerCase());
  const order = indices(0, ids.length);
  let [found, page, current] = [order, 0, -1];

  function showRows() {
    const first = page * pageSize;
    const shown = found.slice(first, first + pageSize);
    const row = (index) => {
      const cell = ({ numeric, cells }, k) =>
        element("td", { className: numeric ? "number" : "" }, k ? cells[index] : element("a", { href: "#proteins" }, ids[index]));
      const onclick = (event) => {
        event.preventDefault();
        show(index);
      };
      return element("tr", { onclick, ariaCurrent: index === current || null }, ...columns.map(cell));
    };
    list.querySelector("tbody").replaceChildren(...shown.map(row));
    const count = `${first + 1}–${first + shown.length} of ${found.length.toLocaleString("en")}`;
    list.querySelector("output").value = found.length ? count : "No protein matches";
    for (const button of all("[data-turn]", list)) {
      const next = (page + Number(button.dataset.turn)) * pageSize;
      button.disabled = next < 0 || next >= found.length;
    }
  }

  function filter() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    found = order.filter((index) => wanted.every((word) => words[index].includes(word)));
    page = 0;
    showRows();
  }

  const neighbour = (step) => (found.includes(current) ? found[found.indexOf(current) + step] : undefined);

  async function show(index) {
    current = index;
    const layers = await layersOf(tracks, index);
    if (current !== index) return;
    const filled = columns.slice(1).filter((column) => column.cells[index]);
    const scores = new Map(filled.filter((column) => column.row).map((column) => [column.row, column.cells[index]]));
    const facts = filled.filter((column) => !column.row).map((column) => `${column.heading}: ${column.cells[index]}`);
    if (tracks.stride > 1) facts.push(`To keep this page small, bars and curves show one residue in ${tracks.stride}.`);
    viewer.querySelector("h3").textContent = ids[index];
    viewer.querySelector(".caption").textContent = facts.join(" · ");
    if (isDialog && !viewer.open) viewer.showModal();
    const area = viewer.querySelector(".tracks");
    area.replaceChildren(...drawTracks(tracks, layers, scores, area.clientWidth));
    for (const button of all("[data-step]", viewer)) button.disabled = neighbour(Number(button.dataset.step)) === undefined;
    showRows();
  }

  const heading = (column) => element("th", { scope: "col", className: column.numeric ? "number" : "" }, column.heading);
  const headings = columns.map(heading);
  list.querySelector("thead").append(element("tr", {}, ...headings));
  sortByHeadings(headings, (column, compare) => {
    order.sort((a, b) => compare(columns[column].cells[a], columns[column].cells[b]));
    filter();
  });
  search.oninput = filter;
  search.onkeydown = (event) => event.key === "Enter" && found.length && show(found[0]);
  for (const button of all("[data-turn]", list)) {
    button.onclick = () => {
      page += Number(button.dataset.turn);
      showRows();
    };
  }
  for (const button of all("[data-step]", viewer)) button.onclick = () => show(neighbour(Number(button.dataset.step)));
  viewer.querySelector("[data-save-tracks]").onclick = () =>
    save(`tracks-${ids[current].replace(/[^\w.+-]/g, "_")}.svg`, tracksFile(all(".tracks > svg", viewer)));
  viewer.querySelector("[data-close]")?.addEventListener("click", () => viewer.close());

  openProtein = (id) => ids.includes(id) && show(ids.indexOf(id));
  for (const link of all("[data-protein]")) {
    link.onclick = (event) => {
      event.preventDefault();
      openProtein(link.dataset.protein);
    };
  }
  showRows();
  if (!isDialog) show(0);
}

if (document.querySelector("#viewer")) setUpProteins(document.querySelector("#protein-list"), document.querySelector("#viewer"));
