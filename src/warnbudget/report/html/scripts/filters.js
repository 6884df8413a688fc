// Which sites the filters leave, and in what order. `chosen` holds each filter's value by its name.

const SITES = readSites(byId("data").textContent);
const PATHS = new Set(SITES.map((site) => site.path));
const HAS_OWNERS = SITES.some((site) => site.owners.length);
const HAS_VARIANTS = SITES.some((site) => site.variants.length);

// The values that a site has, by the name of the filter.
const FILTERS = {
  flag: (site) => [site.flag],
  state: statesOf,
  lane: (site) => site.lanes.map(([lane]) => lane),
  owner: (site) => (site.owners.length || !HAS_OWNERS ? site.owners : ["(no owner)"]),
  target: (site) => site.targets,
  directory: (site) => (site.directory ? [site.directory] : []),
  file: (site) => (site.path ? [site.path] : []),
};

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const byPath = (a, b) => compare(a.path, b.path) || a.line - b.line || a.column - b.column;
const ORDERS = new Map([
  ["path", byPath],
  ["flag", (a, b) => compare(a.flag, b.flag) || byPath(a, b)],
  ["times", (a, b) => b.times - a.times],
]);

// A site can be new in one lane and old in another. With no lane chosen, it has the states of all.
function statesOf(site, chosenLane) {
  const states = [];
  for (const [lane, state, blame] of site.lanes) {
    if (!chosenLane || lane === chosenLane) states.push(state, blame);
  }
  return states;
}

// Returns { sites, remark }, as search() does.
function matching(chosen) {
  const lane = chosen.get("lane");
  let { sites, remark } = searchLanes(chosen.get("q") ?? "", lane);
  for (const [name, valuesOf] of Object.entries(FILTERS)) {
    const wanted = chosen.get(name);
    if (!wanted) continue;
    const isPartOfPath = name === "file" && !PATHS.has(wanted);
    sites = sites.filter((site) => (isPartOfPath ? site.path : valuesOf(site, lane)).includes(wanted));
  }
  const order = ORDERS.get(chosen.get("sort"));
  return { sites: order ? [...sites].sort(order) : sites, remark: sites.length ? remark : "" };
}

// With a lane chosen, a site has that lane's words. Otherwise it has the words of the first lane that match.
function searchLanes(query, lane) {
  if (lane) return search(query, SITES.map((site) => site.inLane(lane)));
  if (!query || !HAS_VARIANTS) return search(query, SITES);
  const { sites, remark } = search(query, SITES.flatMap((site) => [site, ...site.variants]));
  return { sites: sites.filter((site, index) => site.id !== sites[index - 1]?.id), remark };
}
