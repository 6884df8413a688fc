// Where the listed sites are. Each row is a link that narrows the list to it.

const BREAKDOWNS = { directory: "Directories", owner: "Owners", target: "Targets", file: "Files" };
const FEW_ROWS = 6;
const MOST_ROWS = 50;

// The colours of a bar. A site takes the first one that it has in any lane.
const KINDS = ["new", "over", "suspect", "within", "fixed"];
const SAME_KIND = { "changed line": "suspect", gone: "fixed" };
const kindOf = (states) => KINDS.find((kind) => states.some((state) => (SAME_KIND[state] ?? state) === kind)) ?? "within";
const worstKind = (row) => KINDS.slice(0, 3).find((kind) => row[kind]);

// kinds[i] is the kind of sites[i].
function breakdown(filter, sites, namesOf, kinds, linkTo, most) {
  const groups = new Map();
  sites.forEach((site, at) => {
    for (const name of namesOf(site)) {
      let group = groups.get(name);
      if (!group) groups.set(name, (group = { name, all: 0, new: 0, over: 0, suspect: 0, within: 0, fixed: 0 }));
      group.all++;
      group[kinds[at]]++;
    }
  });
  if (!groups.size) return null;
  const rows = [...groups.values()].sort((a, b) => b.new - a.new || b.over - a.over || b.suspect - a.suspect || b.all - a.all);
  const scale = rows.reduce((largest, row) => Math.max(largest, row.all), 0);
  // A small directory that is over must not be crowded out by large ones that are not.
  const failing = filter === "directory" ? rows.filter(worstKind).length : 0;
  const shown = rows.slice(0, most ?? Math.min(Math.max(FEW_ROWS, failing), MOST_ROWS));
  const more = element("button", { type: "button" }, `Show ${number(Math.min(rows.length - shown.length, 500))} more`);
  const made = element("div", { id: `by-${filter}` },
    element("h3", {}, BREAKDOWNS[filter]),
    element("table", {}, element("tbody", {}, shown.map((row) => breakdownRow(row, scale, linkTo({ [filter]: row.name }))))),
    shown.length < rows.length && more);
  more.onclick = () => {
    const longer = breakdown(filter, sites, namesOf, kinds, linkTo, shown.length + 500);
    made.replaceWith(longer);
    longer.querySelectorAll("a")[shown.length].focus();
  };
  return made;
}

function breakdownRow(row, scale, href) {
  const segments = KINDS.filter((kind) => row[kind]).map((kind) =>
    element("i", { className: kind, style: `width:${(100 * row[kind]) / scale}%` }));
  const worst = worstKind(row);
  return element("tr", {},
    element("th", { scope: "row" }, element("a", { href }, breakable(row.name)), element("div", { className: "bar" }, segments)),
    element("td", { className: `n ${TONES[worst] ?? ""}` }, worst && `${number(row[worst])} ${worst}`),
    element("td", { className: "n" }, number(row.all)));
}
