// What every page needs: unpacking data, saving files, sorting tables. The scripts of a page share one module.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** The bytes that packing.py packed. */
async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const unpackJson = async (text) => JSON.parse(new TextDecoder().decode(await unpack(text)));

function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const collator = new Intl.Collator("en", { numeric: true });

/** Calls `sort(column, compare)` when a heading is chosen. `compare` takes two cells' text; empty ones go last. */
function sortByHeadings(headings, sort) {
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("number");
    const choose = () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
      for (const each of headings) each.ariaSort = null;
      heading.ariaSort = descending ? "descending" : "ascending";
      const order = numeric ? (a, b) => a - b : collator.compare;
      sort(column, (a, b) => (a === "") - (b === "") || (descending ? order(b, a) : order(a, b)));
    };
    heading.tabIndex = 0;
    heading.onclick = choose;
    heading.onkeydown = (event) => event.key === "Enter" && choose();
  });
}

for (const table of all("table.sortable")) {
  sortByHeadings(all("th", table), (column, compare) => {
    const value = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent;
    table.tBodies[0].append(...all("tbody tr", table).sort((a, b) => compare(value(a), value(b))));
  });
}

for (const button of all("[data-save=tsv]")) {
  const { name, tsv } = button.closest(".part").dataset;
  button.onclick = async () => save(`${name}.tsv`, await unpackJson(tsv));
}

for (const button of all("[data-copy]")) {
  button.onclick = () => {
    getSelection().selectAllChildren(button.closest(".part").querySelector(".prose"));
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
}

const reading = new IntersectionObserver(
  (entries) => {
    const seen = entries.findLast((entry) => entry.isIntersecting);
    if (seen) for (const link of all("nav a[href^='#']")) link.ariaCurrent = link.hash === `#${seen.target.id}` || null;
  },
  { rootMargin: "-15% 0px -84% 0px" },
);
for (const section of all("main > [id]")) reading.observe(section);
