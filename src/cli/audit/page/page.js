// Draws the JSON of `asf measure`. Skill text only ever becomes text nodes.

/**
 * @typedef {{rule: string, severity: string, skill: string | null, path: string, line: number, message: string, help: string}} Finding
 * @typedef {{id: string, kind: string, description: string, listed_tokens: number, body_tokens: number} & Record<Aspect, number>} Skill
 * @typedef {typeof ASPECTS[number]} Aspect
 * @typedef {{host: string, described: number, name_only: number, unlisted: number, tokens: number}} Listing
 * @typedef {{id: string, prerequisites: number, tokens: number}} Workflow
 * @typedef {{from: string, to: string, relation: string}} Edge
 * @typedef {{name: string | null, skills: string[]}} Cluster
 * @typedef {Record<"tlis" | "gnci" | "cfi" | "rscore", number | null> & {risk: string | null, failure_modes: string[],
 *   hubs: {id: string, degree: number}[], isolated: string[], clusters: Cluster[], workflows: Workflow[], edges: Edge[]}} Graph
 * @typedef {{path: string, cost: {listing_tokens: number, routing_tokens: number, hosts: Listing[]}, findings: Finding[],
 *   skills: Skill[], graph: Graph, not_read: string[]}} Measurement
 * @typedef {{x: number, y: number, r: number}} Circle
 * @typedef {Circle & {title: string, skills: string[], colour: string}} Disc
 * @typedef {Circle & {id: string, disc: Disc, edges: Edge[]}} Dot
 */

const ASPECTS = /** @type {const} */ (["safety", "completeness", "executability", "maintainability", "cost"]);
const ROWS_AT_ONCE = 500;
/** The distance between neighbouring skills, in the graph's own units. */
const SPACING = 20;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Measurement} */
const data = JSON.parse(byId("data").textContent);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function shape(parent, tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return parent.appendChild(made);
}

/** @param {string} id @param {[string, string | number | null][]} figures */
function tiles(id, figures) {
  for (const [label, value] of figures) {
    byId(id).append(element("div", {}, element("b", {}, value?.toLocaleString("en") ?? "n/a"), label));
  }
}

/**
 * A table that sorts by any column, and has a filter if it is long.
 * @template Row
 * @param {string} id
 * @param {Row[]} rows
 * @param {[string, (row: Row) => string | number, ((row: Row) => Node)?][]} columns The heading, the value, and its look.
 */
function table(id, rows, columns) {
  if (rows.length === 0) return byId(id).append(element("p", { className: "quiet" }, "None."));
  const [body, sorted] = [element("tbody", {}), [...rows]];
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${id}`, oninput: () => draw() });
  const more = element("button", { onclick: () => draw(body.rows.length + ROWS_AT_ONCE) });
  const styles = columns.map(([, value]) => (typeof value(rows[0]) === "number" ? "number" : ""));
  function draw(limit = ROWS_AT_ONCE) {
    const wanted = filter.value.toLowerCase();
    const kept = sorted.filter((row) => columns.some(([, value]) => String(value(row)).toLowerCase().includes(wanted)));
    /** @param {Row} row */
    const cells = (row) =>
      columns.map(([, value, look], at) => element("td", { className: styles[at] }, look?.(row) ?? value(row).toLocaleString("en")));
    body.replaceChildren(...kept.slice(0, limit).map((row) => element("tr", {}, ...cells(row))));
    Object.assign(more, { hidden: kept.length <= limit, textContent: `${limit} of ${kept.length}; show more` });
  }
  /** @type {HTMLElement[]} */
  const headings = columns.map(([heading, value], at) => {
    const onclick = () => {
      const sign = headings[at].ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => (other.ariaSort = null));
      headings[at].ariaSort = sign > 0 ? "ascending" : "descending";
      const { compare } = new Intl.Collator("en", { numeric: true });
      sorted.sort((a, b) => sign * compare(String(value(a)), String(value(b))));
      draw();
    };
    return element("th", { className: styles[at] }, element("button", { onclick }, heading));
  });
  if (rows.length > 10) byId(id).append(element("div", { className: "controls" }, filter, more));
  const head = element("thead", {}, element("tr", {}, ...headings));
  byId(id).append(element("div", { className: "scroll" }, element("table", {}, head, body)));
  draw();
}

/** Gives each cluster a disc, in rows, with its best connected skill in the middle. @param {number} aspect */
function layOut(aspect) {
  const { clusters, isolated, edges } = data.graph;
  const groups = clusters.map(({ name, skills }, at) => ({ title: name ?? `around ${skills[0]}`, skills, colour: `hsl(${210 + at * 137.5} 60% 50%)` }));
  if (isolated.length > 0) groups.push({ title: "isolated", skills: isolated, colour: "#8b93a3" });
  /** @type {Disc[]} */
  const discs = groups.map((group) => ({ ...group, x: 0, y: 0, r: SPACING * (0.62 * Math.sqrt(group.skills.length) + 0.6) }));
  discs.sort((a, b) => b.r - a.r);
  /** @param {Disc} disc */
  const room = (disc) => 2 * disc.r + 2 * SPACING;
  const width = Math.max(room(discs[0]), 1.1 * Math.sqrt(aspect * discs.reduce((area, disc) => area + room(disc) ** 2, 0)));
  /** @type {Map<string, Dot>} */
  const dots = new Map();
  let [left, top, height] = [0, 0, room(discs[0])];
  for (const disc of discs) {
    if (left + room(disc) > width) [left, top, height] = [0, top + height, room(disc)];
    Object.assign(disc, { x: left + room(disc) / 2, y: top + height / 2 });
    left += room(disc);
    disc.skills.forEach((id, at) => {
      const [distance, angle] = [0.62 * SPACING * Math.sqrt(at && at + 1), at * GOLDEN_ANGLE];
      dots.set(id, { id, disc, edges: [], r: 0, x: disc.x + distance * Math.cos(angle), y: disc.y + distance * Math.sin(angle) });
    });
  }
  for (const edge of edges) [edge.from, edge.to].forEach((id) => dots.get(id)?.edges.push(edge));
  for (const dot of dots.values()) dot.r = Math.min(3 + Math.sqrt(dot.edges.length) * 0.6, SPACING * 0.42);
  return { discs, dots };
}

function drawGraph() {
  const svg = byId("map");
  const { discs, dots } = layOut(svg.clientWidth / svg.clientHeight);
  const [world, labels] = [shape(svg, "g", {}), shape(svg, "g", {})];
  const findings = Map.groupBy(data.findings, (finding) => finding.skill);
  /** @param {string} id */
  const dotOf = (id) => /** @type {Dot} */ (dots.get(id));
  const view = { x: 0, y: 0, scale: 1, dragged: 0 };
  /** The skills that get labels first. */
  let labelled = [...dots.values()];
  /** @type {Map<Dot | Edge, Element>} */
  const drawn = new Map();

  for (const disc of discs) {
    const circle = shape(world, "circle", { class: "cluster", cx: disc.x, cy: disc.y, r: disc.r, fill: disc.colour });
    circle.addEventListener("click", () => view.dragged < 4 && showCluster(disc));
  }
  for (const edge of data.graph.edges) {
    const [from, to] = [dotOf(edge.from), dotOf(edge.to)];
    const kind = edge.relation === "depends_on" ? "hard" : from.disc === to.disc ? "" : "far";
    drawn.set(edge, shape(world, "line", { class: `edge ${kind}`, x1: from.x, y1: from.y, x2: to.x, y2: to.y }));
  }
  for (const dot of dots.values()) {
    const kind = findings.has(dot.id) ? "node flawed" : "node";
    const circle = shape(world, "circle", { class: kind, cx: dot.x, cy: dot.y, r: dot.r, fill: dot.disc.colour });
    shape(circle, "title", {}).textContent = dot.id;
    circle.addEventListener("click", () => view.dragged < 4 && showSkill(dot));
    drawn.set(dot, circle);
  }

  /** Labels keep their size at any zoom, and one that would cover another is left out. */
  function redraw() {
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    const [width, height] = [svg.clientWidth, svg.clientHeight];
    labels.replaceChildren();
    /** @type {{x: number, y: number, half: number}[]} */
    const taken = [];
    /** @param {string} full @param {Circle} circle @param {number} drop @param {string} kind */
    function label(full, circle, drop, kind) {
      const text = full.length > 28 ? `${full.slice(0, 27)}…` : full;
      const half = [...text].reduce((sum, character) => sum + (character > "\u2e80" ? 6.5 : kind ? 4.2 : 3.4), 4);
      const [middle, y] = [circle.x * view.scale + view.x, circle.y * view.scale + view.y + drop];
      const x = Math.max(half, Math.min(middle, width - half));
      const isHidden = middle < 0 || middle > width || y < 10 || y > height;
      if (isHidden || taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 15)) return;
      taken.push({ x, y, half });
      shape(labels, "text", { class: kind, x, y }).textContent = text;
    }
    for (const disc of discs) label(`${disc.title} (${disc.skills.length})`, disc, -disc.r * view.scale - 4, "title");
    if (view.scale * SPACING > 36 || world.classList.contains("focused")) {
      for (const dot of labelled) label(dot.id, dot, dot.r * view.scale + 11, "");
    }
  }

  /** @param {Circle[]} circles */
  function frame(circles) {
    /** @param {"x" | "y"} axis */
    const extent = (axis) =>
      circles.reduce(([low, high], it) => [Math.min(low, it[axis] - it.r), Math.max(high, it[axis] + it.r)], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
    view.scale = Math.min(5, (svg.clientWidth - 60) / (right - left), (svg.clientHeight - 60) / (bottom - top));
    view.x = (svg.clientWidth - (left + right) * view.scale) / 2;
    view.y = (svg.clientHeight - (top + bottom) * view.scale) / 2;
    redraw();
  }

  /** @param {number} factor */
  function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
    Object.assign(view, { scale: view.scale * factor, x: x - (x - view.x) * factor, y: y - (y - view.y) * factor });
    redraw();
  }

  /** Dims all but these, or nothing if there are none. @param {Dot[]} near @param {Edge[]} edges */
  function focus(near, edges) {
    const kept = new Set([...near, ...edges]);
    drawn.forEach((made, item) => made.classList.toggle("near", kept.has(item)));
    world.classList.toggle("focused", near.length > 0);
    labelled = near.length > 0 ? near : [...dots.values()];
  }

  /** @param {string} id */
  const link = (id, text = id) => element("button", { onclick: () => showSkill(dotOf(id)) }, text);
  /** @param {string} title @param {Node[]} items */
  const part = (title, items) => (items.length > 0 ? [element("h4", {}, title), ...items] : []);

  function showAll() {
    const hubs = data.graph.hubs.map(({ id, degree }) => link(id, `${id} (${degree})`));
    const clusters = discs.map((disc) => element("button", { onclick: () => showCluster(disc) }, `${disc.title} (${disc.skills.length})`));
    byId("details").replaceChildren(...part("Hubs", hubs), ...part("Clusters", clusters));
    focus([], []);
    frame(discs);
  }

  /** @param {Disc} disc */
  function showCluster(disc) {
    byId("details").replaceChildren(element("h3", {}, disc.title), ...disc.skills.map((id) => link(id)));
    focus([], []);
    frame([disc]);
  }

  /** @param {Dot} dot */
  function showSkill(dot) {
    /** @param {"from" | "to"} end */
    const others = (end) =>
      dot.edges.filter((edge) => edge[end] !== dot.id).map((edge) => link(edge[end], `${edge[end]} (${edge.relation.replace("_", " ")})`));
    byId("details").replaceChildren(
      element("h3", {}, dot.id),
      element("p", { className: "quiet" }, data.skills.find((skill) => skill.id === dot.id)?.description ?? ""),
      ...part("Findings", (findings.get(dot.id) ?? []).map((finding) => element("p", {}, finding.message))),
      ...part("Points to", others("to")),
      ...part("Pointed to by", others("from")),
    );
    const near = [...new Set([dot, ...dot.edges.flatMap((edge) => [dotOf(edge.from), dotOf(edge.to)])])];
    focus(near, dot.edges);
    frame(near);
  }

  svg.onpointerdown = () => (view.dragged = 0);
  svg.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return;
    Object.assign(view, { x: view.x + movementX, y: view.y + movementY, dragged: view.dragged + Math.hypot(movementX, movementY) });
    redraw();
  };
  // A plain wheel scrolls the page; a pinch, or the wheel with Ctrl, zooms.
  svg.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const { left, top } = svg.getBoundingClientRect();
    zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1, event.clientX - left, event.clientY - top);
  };
  byId("closer").onclick = () => zoom(1.5);
  byId("further").onclick = () => zoom(1 / 1.5);
  byId("fit").onclick = showAll;
  const find = /** @type {HTMLInputElement} */ (byId("find"));
  find.oninput = () => dots.has(find.value) && showSkill(dotOf(find.value));
  for (const value of dots.keys()) byId("ids").append(element("option", { value }));
  showAll();
}

const { cost, graph } = data;
byId("path").textContent = data.path;
tiles("figures", [
  ["skills and tools", data.skills.length],
  ["errors", data.findings.filter((finding) => finding.severity === "error").length],
  ["warnings", data.findings.filter((finding) => finding.severity === "warning").length],
  ["tokens to list everything", cost.listing_tokens],
  ["tokens to route a prompt", cost.routing_tokens],
]);
tiles("metrics", [
  ["TLIS: share isolated", graph.tlis],
  ["GNCI: top over mean degree", graph.gnci],
  ["CFI: clusters over named ones", graph.cfi],
  ["RScore: 1 is best", graph.rscore],
  [["risk", ...graph.failure_modes].join(" · "), graph.risk],
]);
table("cost", cost.hosts, [
  ["Host", (row) => row.host],
  ["Described", (row) => row.described],
  ["By name only", (row) => row.name_only],
  ["Unlisted", (row) => row.unlisted],
  ["Tokens", (row) => row.tokens],
]);
table("findings", data.findings, [
  ["Severity", (row) => row.severity, (row) => element("span", { className: row.severity }, row.severity)],
  ["Rule", (row) => row.rule],
  ["Place", (row) => `${row.path}:${row.line}`],
  ["Finding", (row) => row.message, (row) => element("div", {}, row.message, element("div", { className: "quiet" }, row.help))],
]);
table("workflows", graph.workflows, [
  ["Skill", (row) => row.id],
  ["Prerequisites", (row) => row.prerequisites],
  ["Tokens once loaded", (row) => row.tokens],
]);
/** @type {[string, (row: Skill) => number, (row: Skill) => Node][]} */
const scores = ASPECTS.map((aspect) => [
  aspect[0].toUpperCase() + aspect.slice(1),
  (row) => row[aspect],
  (row) => element("span", { className: row[aspect] === 100 ? "quiet" : row[aspect] > 50 ? "warning" : "error" }, String(row[aspect])),
]);
table("scorecards", data.skills, [
  ["Skill", (row) => row.id],
  ["Kind", (row) => row.kind],
  ...scores,
  ["Tokens listed", (row) => row.listed_tokens],
  ["Tokens of body", (row) => row.body_tokens],
]);
for (const reason of data.not_read) byId("not-read").append(element("li", {}, `Not counted: ${reason}`));
drawGraph();
