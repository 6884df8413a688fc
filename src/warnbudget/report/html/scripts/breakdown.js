// The tables beside the list, which sum up the listed sites. Each row is a link that narrows the list.

const BREAKDOWN_TITLES = { directory: "Directories", owner: "Owners", target: "Targets", file: "Files" };
const FEW_ROWS = 6;
const MOST_FAILING_ROWS = 50;
const ROWS_PER_CLICK = 500;

// The segments of a bar, worst first. A site counts in the first one that it has in any lane.
const FAILING_KINDS = ["new", "over", "suspect"];
const KINDS = [...FAILING_KINDS, "within", "fixed"];
const KIND_OF_STATE = { "changed line": "suspect", gone: "fixed" };

function kindOf(states) {
  const kinds = states.map((state) => KIND_OF_STATE[state] ?? state);
  return KINDS.find((kind) => kinds.includes(kind)) ?? "within";
}

function worstKind(row) {
  return FAILING_KINDS.find((kind) => row[kind]);
}

// A row for each name, such as each owner, with its sites counted by kind. kinds[i] is the kind of sites[i].
function breakdownRows(sites, kinds, namesOf) {
  const rows = new Map();
  sites.forEach((site, index) => {
    for (const name of namesOf(site)) {
      if (!rows.has(name)) rows.set(name, { name, all: 0, new: 0, over: 0, suspect: 0, within: 0, fixed: 0 });
      const row = rows.get(name);
      row.all++;
      row[kinds[index]]++;
    }
  });
  const worstFirst = (a, b) => b.new - a.new || b.over - a.over || b.suspect - a.suspect || b.all - a.all;
  return [...rows.values()].sort(worstFirst);
}

// Every directory that fails is shown at once, however small it is.
function rowsAtFirst(filter, rows) {
  const failing = filter === "directory" ? rows.filter(worstKind).length : 0;
  return Math.min(Math.max(FEW_ROWS, failing), MOST_FAILING_ROWS);
}

function breakdown(filter, rows, linkTo, shown = rowsAtFirst(filter, rows)) {
  const scale = rows.reduce((largest, row) => Math.max(largest, row.all), 0);
  const body = rows.slice(0, shown).map((row) => breakdownRow(row, scale, linkTo({ [filter]: row.name })));
  const next = Math.min(rows.length - shown, ROWS_PER_CLICK);
  const showMore = () => {
    const longer = breakdown(filter, rows, linkTo, shown + next);
    table.replaceWith(longer);
    longer.querySelectorAll("a")[shown].focus();
  };
  const table = element("div", { id: `by-${filter}` },
    element("h3", {}, BREAKDOWN_TITLES[filter]),
    element("table", {}, element("tbody", {}, body)),
    next > 0 && element("button", { type: "button", onclick: showMore }, `Show ${number(next)} more`));
  return table;
}

function breakdownRow(row, scale, href) {
  const segments = KINDS.filter((kind) => row[kind]).map((kind) =>
    element("i", { className: kind, style: `width:${(100 * row[kind]) / scale}%` }));
  const worst = worstKind(row);
  const tone = STATE_TONES[worst] ?? BLAME_TONES[worst] ?? "";
  return element("tr", {},
    element("th", { scope: "row" },
      element("a", { href }, breakable(row.name)),
      element("div", { className: "bar" }, segments)),
    element("td", { className: `n ${tone}` }, worst && `${number(row[worst])} ${worst}`),
    element("td", { className: "n" }, number(row.all)));
}
