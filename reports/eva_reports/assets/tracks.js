// One protein's tracks as SVG, from the layers that tracks.py packed. States differ by colour, shape and letter.

const CELL = 11; // the width of a residue
const LINE = 15; // the height of a row of letters
const CURVE = 44;
const [UNKNOWN, NONE] = [3, 255];
const [INK, MUTED] = ["#1c2430", "#566070"];
const STATE_COLOURS = ["#f0a35e", "#7fbde6", "#b9c0ca"];
const CURVE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const MONO = { "font-family": "Menlo, Consolas, 'Liberation Mono', monospace", "text-anchor": "middle" };

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const path = (d, attributes) => svg("path", { d, ...attributes });
const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const indices = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

/** A protein's stretch of each layer, by the layer's name. A curve is NONE between the residues that were kept. */
async function layersOf(tracks, index) {
  let block = 0;
  for (; index >= tracks.blocks[block].lengths.length; block++) index -= tracks.blocks[block].lengths.length;
  const { lengths, states, letters, curves, peaks } = tracks.blocks[block];
  const start = lengths.slice(0, index).reduce((sum, length) => sum + length, 0);
  const layers = { peaks: Object.fromEntries(Object.entries(peaks).map(([name, each]) => [name, each[index]])) };
  const cut = (kind, valueAt) =>
    Object.entries(kind).map(async ([name, text]) => {
      const bytes = await unpack(text);
      const values = Uint8Array.from({ length: lengths[index] }, (_, i) => valueAt(bytes, start + i));
      if (values.some((value) => value !== NONE)) layers[name] = values;
    });
  await Promise.all([
    ...cut(states, (bytes, i) => (bytes[i >> 2] >> (2 * (i & 3))) & 3),
    ...cut(letters, (bytes, i) => bytes[i]),
    ...cut(curves, (bytes, i) => (i % tracks.stride ? NONE : bytes[i / tracks.stride])),
  ]);
  for (const name of Object.keys(states).slice(1)) layers[name] = layers[name].map((code, i) => code ^ layers["states 0"][i]);
  return layers;
}

/** The maximal runs of equal values within a window, as [value, start, end]. */
function* runs(values, from, to) {
  for (let start = from, end = from; start < to; start = end) {
    while (end < to && values[end] === values[start]) end++;
    yield [values[start], start, end];
  }
}

function letters(positions, letterAt, attributes) {
  const x = positions.map((i) => (i + 0.5) * CELL).join(" ");
  return positions.length ? svg("text", { x, y: 11, ...MONO, ...attributes }, positions.map(letterAt).join("")) : "";
}

// A lane is {label, height, draw(from, to)}. It draws residue i at x = i * CELL, and from y = 0 down.

function rulerLane(sequence) {
  const number = (i) => svg("text", { x: (i + 1) * CELL, y: 9, "font-size": 9, "text-anchor": "end", fill: MUTED }, i + 1);
  const draw = (from, to) => [
    ...indices(from, to).filter((i) => i % 10 === 9).map(number),
    letters(indices(from, to), (i) => String.fromCharCode(sequence[i]), { y: 22, "font-size": 12 }),
  ];
  return { label: "sequence", baseline: 22, height: 28, draw };
}

/** Helix is a rounded bar, strand an arrow and coil a line. A wrong residue is white on black. */
function statesLane(label, states, wrong = () => false) {
  const shape = (state, start, end) => {
    const [x, width, fill] = [start * CELL, (end - start) * CELL, STATE_COLOURS[state]];
    if (state === 0) return svg("rect", { x, y: 1, width, height: 13, rx: 5, fill });
    if (state === 2) return path(box(x, 6.5, width, 2), { fill });
    const tip = states[end] === state ? 0 : 5;
    return path(`M${x} 1h${width - tip}l${tip} 6.5l${-tip} 6.5H${x}z`, { fill });
  };
  const draw = (from, to) => {
    const errors = indices(from, to).filter(wrong);
    const letter = (i) => "HEC"[states[i]];
    return [
      ...[...runs(states, from, to)].filter(([state]) => state !== UNKNOWN).map((run) => shape(...run)),
      letters(indices(from, to).filter((i) => states[i] < 2 && !wrong(i)), letter, { "font-size": 10 }),
      path(errors.map((i) => box(i * CELL + 1, 2.5, CELL - 2, 10)).join(""), { fill: "#3d4654", class: "errors" }),
      letters(errors, letter, { "font-size": 10, fill: "white" }),
    ];
  };
  return { label, height: LINE + 1, draw };
}

/** Bars stacked from the bottom up, each layer with its colour. */
function barsLane(label, layers, colours, top, height, stride) {
  const draw = (from, to) => {
    const filled = new Float32Array(to - from);
    return layers.map((values, k) => {
      const bar = (i) => {
        const tall = (values[i] / top) * height;
        return box(i * CELL + 1, height - (filled[i - from] += tall), Math.min(stride, to - i) * CELL - 2, tall);
      };
      return path(indices(from, to).filter((i) => values[i] !== NONE).map(bar).join(""), { fill: colours[k] });
    });
  };
  return { label, minor: true, baseline: height / 2 + 3, height: height + 4, draw };
}

function curvesLane(label, curves, top, stride) {
  const line = (values, from, to) => {
    const known = indices(from, to).filter((i) => values[i] !== NONE);
    const y = (i) => (4 + CURVE * (1 - values[i] / top)).toFixed(1);
    return known.map((i, k) => `${known[k - 1] === i - stride ? "L" : "M"}${(i + 0.5) * CELL} ${y(i)}`).join("");
  };
  const draw = (from, to) => [
    path(`M${from * CELL} 4v${CURVE}H${to * CELL}`, { fill: "none", stroke: "#dfe3e9" }),
    ...curves.map(({ values, stroke, width }) => path(line(values, from, to), { fill: "none", stroke, "stroke-width": width })),
  ];
  return { label, minor: true, baseline: CURVE / 2 + 8, height: CURVE + 8, draw };
}

/** The lanes of a protein, and the entries of their key as [drawing, words]. */
function lanesOf(tracks, layers, scores) {
  const { rows, stride, digits, levels } = tracks;
  const observed = layers["states observed"];
  const swatch = (state, wrong) => statesLane("", [state, state], () => wrong).draw(0, 2);
  const key = ["helix", "strand", "coil"].map((name, state) => [swatch(state, false), name]);
  const lanes = [rulerLane(layers.sequence)];
  if (observed) {
    lanes.push({ ...statesLane("observed", observed), strong: true, height: LINE + 6 });
    key.push([swatch(2, true), "wrong"]);
  }
  const bars = (colour) => barsLane("", [[1, 2]], [colour], 2, 13, 1).draw(0, 2);
  const ratings = new Map();
  rows.forEach(({ name, kind }, k) => {
    const states = layers[`states ${k}`];
    const wrong = (i) => observed && !layers.unscored[i] && states[i] !== UNKNOWN && states[i] !== observed[i];
    lanes.push({ ...statesLane(name, states, wrong), strong: kind !== "method", score: scores.get(name) });
    const [word, colour] = kind === "jury" ? ["agreement", "#b8a3cf"] : ["reliability", "#9cc9b9"];
    if (layers[`reliability ${k}`]) {
      lanes.push(barsLane("", [layers[`reliability ${k}`]], [colour], digits, 8, stride));
      ratings.set(word, colour);
    }
    if (k === 0 && layers["votes 0"]) {
      lanes.push(barsLane("votes", [0, 1, 2].map((state) => layers[`votes ${state}`]), STATE_COLOURS, levels, 22, stride));
    }
  });
  if (ratings.has("reliability")) key.push([bars(ratings.get("reliability")), "own reliability"]);
  if (ratings.has("agreement")) key.push([bars(ratings.get("agreement")), "agreement, not confidence"]);

  const sources = [{ name: "observed", layer: "observed" }, ...rows.map(({ name }, layer) => ({ name, layer }))]
    .filter(({ layer }) => layers[`cn ${layer}`] || layers[`rwco ${layer}`])
    .map((source, k) => ({ ...source, stroke: k === 0 && observed ? INK : CURVE_COLOURS[(k - !!observed) % 6], width: 1.4 }));
  for (const [name, peak] of Object.entries(layers.peaks)) {
    const curves = sources.map((each) => ({ ...each, values: layers[`${name} ${each.layer}`] })).filter((each) => each.values);
    if (curves.length) lanes.push(curvesLane(`${name.toUpperCase()} 0–${peak}`, curves, levels, stride));
  }
  for (const { name, stroke } of sources) key.push([[path("M0 8h22", { stroke, "stroke-width": 2 })], `CN, RWCO: ${name}`]);
  return { lanes, key };
}

const SHADES = { unscored: ["#eceef1", "not scored"], disputed: ["#fbeeb8", "disputed"] };

function keyDrawing(entries, width) {
  let [x, y] = [0, 0];
  const placed = entries.map(([drawing, words]) => {
    const needed = 44 + 6.2 * words.length;
    if (x && x + needed > width) [x, y] = [0, y + 20];
    const entry = svg("g", { transform: `translate(${x} ${y})` }, ...drawing, svg("text", { x: 28, y: 12 }, words));
    x += needed;
    return entry;
  });
  return sheet(width, y + 18, ...placed);
}

function sheet(width, height, ...children) {
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 12, fill: INK };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font }, ...children);
}

/** Lights the column under the pointer, and names its residue. */
function withCursor(drawing, margin, residues, from) {
  const { width, height } = drawing.viewBox.baseVal;
  const name = svg("title", {});
  const cursor = svg("rect", { class: "cursor", x: margin, width: CELL, height, fill: "none" }, name);
  drawing.append(cursor);
  drawing.onpointermove = ({ clientX }) => {
    const bounds = drawing.getBoundingClientRect();
    const i = Math.floor((((clientX - bounds.left) * width) / bounds.width - margin) / CELL);
    if (i < 0 || i >= residues.length) return;
    cursor.setAttribute("x", margin + i * CELL);
    name.textContent = `${String.fromCharCode(residues[i])}${from + i + 1}`;
  };
  return drawing;
}

/** A key, then a sheet for each stretch of the chain that fits the width. `scores` has text by a row's name. */
function drawTracks(tracks, layers, scores, width) {
  const { lanes, key } = lanesOf(tracks, layers, scores);
  const shades = Object.entries(SHADES).filter(([name]) => layers[name]?.includes(1));
  for (const [, [fill, words]] of shades) key.push([[path(box(0, 0, 22, 15), { fill })], words]);

  const longest = Math.min(Math.max(...lanes.map((lane) => lane.label.length)), width < 600 ? 13 : 26);
  const clipped = (label) => (label.length > longest ? `${label.slice(0, longest - 1)}…` : label);
  const scoreWidth = scores.size ? 34 : 0;
  const margin = 7 * longest + 8 + scoreWidth;
  const across = Math.max(10, 10 * Math.floor((width - margin) / CELL / 10));
  const height = lanes.reduce((sum, lane) => sum + lane.height, 0);

  const sheets = [keyDrawing(key, width)];
  for (let from = 0; from < layers.sequence.length; from += across) {
    const to = Math.min(from + across, layers.sequence.length);
    const shifted = (y, children) => svg("g", { transform: `translate(${margin - from * CELL} ${y})` }, ...children);
    const parts = shades.map(([name, [fill]]) => {
      const marked = [...runs(layers[name], from, to)].filter(([flag]) => flag);
      const d = marked.map(([, start, end]) => box(start * CELL, 11, (end - start) * CELL, height - 11)).join("");
      return shifted(0, [path(d, { fill, class: name })]);
    });
    let y = 0;
    for (const lane of lanes) {
      const look = lane.minor ? { fill: MUTED, "font-size": 10 } : { "font-weight": lane.strong ? "bold" : "normal" };
      const at = { y: y + (lane.baseline ?? 12), ...look };
      parts.push(svg("text", { x: 0, ...at }, clipped(lane.label)), shifted(y, lane.draw(from, to)));
      if (!from && lane.score) parts.push(svg("text", { x: margin - 8, ...at, "text-anchor": "end" }, lane.score));
      y += lane.height;
    }
    if (!from && scores.size) parts.push(svg("text", { x: margin - 8, y: 22, "text-anchor": "end", fill: MUTED }, "Q3"));
    sheets.push(withCursor(sheet(margin + across * CELL, height, ...parts), margin, layers.sequence.subarray(from, to), from));
  }
  return sheets;
}

/** The sheets as one SVG file. */
function tracksFile(sheets) {
  let y = 0;
  const stacked = sheets.map((each) => {
    const placed = svg("g", { transform: `translate(0 ${y})` }, each.cloneNode(true));
    y += each.viewBox.baseVal.height + 14;
    return placed;
  });
  return new XMLSerializer().serializeToString(sheet(sheets[0].viewBox.baseVal.width, y, ...stacked));
}
