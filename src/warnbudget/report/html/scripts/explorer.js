// The list of sites. The address is its only state: an action changes the address, and show() follows it.

const PAGE = 50;
const byId = (id) => document.getElementById(id);
const sites = readSites(byId("data").textContent);
const controls = [...byId("filters").elements];
const paths = new Set(sites.map((site) => site.path));
const hasOwners = sites.some((site) => site.owners.length);
const hasVersions = sites.some((site) => site.versions.length);

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const byPath = (a, b) => compare(a.path, b.path) || a.line - b.line || a.column - b.column;
const ORDERS = new Map([
  ["path", byPath],
  ["flag", (a, b) => compare(a.flag, b.flag) || byPath(a, b)],
  ["times", (a, b) => b.times - a.times],
]);

let address = new URLSearchParams();
let chosenLane = null;
let listed = { filters: null, sites: [], page: 0 };

// A site can be new in one lane and old in another.
function states(site) {
  const found = [];
  for (const [lane, state, blame] of site.lanes) if (!chosenLane || lane === chosenLane) found.push(state, blame);
  return found;
}

// The values that a site has, by the name of the filter.
const VALUES = {
  flag: (site) => [site.flag],
  state: states,
  lane: (site) => site.lanes.map(([lane]) => lane),
  owner: (site) => (site.owners.length || !hasOwners ? site.owners : ["(no owner)"]),
  target: (site) => site.targets,
  directory: (site) => (site.directory ? [site.directory] : []),
  file: (site) => (site.path ? [site.path] : []),
};

// With a lane chosen, a site has that lane's words. Otherwise it has the words of the first lane that match.
function searchLanes(query) {
  if (chosenLane) return search(query, sites.map((site) => site.inLane(chosenLane)));
  if (!query || !hasVersions) return search(query, sites);
  const result = search(query, sites.flatMap((site) => [site, ...site.versions]));
  return { ...result, sites: result.sites.filter((site, at, found) => site.id !== found[at - 1]?.id) };
}

function matching() {
  let { sites: found, remark } = searchLanes(address.get("q") ?? "");
  for (const [name, values] of Object.entries(VALUES)) {
    const wanted = address.get(name);
    const isPart = name === "file" && !paths.has(wanted);
    if (wanted) found = found.filter((site) => (isPart ? site.path : values(site)).includes(wanted));
  }
  const order = ORDERS.get(address.get("sort"));
  return { sites: order ? [...found].sort(order) : found, remark: found.length && remark };
}

function linkTo(changes) {
  const entries = Object.entries({ ...Object.fromEntries(address), site: "", page: "", ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

function go(link, replace = false) {
  if (link !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", link);
  show();
}

function show() {
  address = new URLSearchParams(location.hash.slice(1));
  chosenLane = address.get("lane");
  controls.forEach(showValue);
  const filters = JSON.stringify(controls.map((control) => control.value));
  if (filters !== listed.filters) {
    listed = { filters, ...matching(), page: 0 };
    byId("inexact").textContent = listed.remark || "";
    showBreakdowns();
  }
  const openId = address.get("site");
  const open = openId ? listed.sites.findIndex((site) => site.id === openId) : -1;
  const pages = Math.max(1, Math.ceil(listed.sites.length / PAGE));
  const page = open >= 0 ? Math.floor(open / PAGE) + 1 : Math.min(Math.max(parseInt(address.get("page")) || 1, 1), pages);
  if (page !== listed.page) showPage(page, pages);
  for (const item of byId("list").querySelectorAll(".site")) {
    item.open = item.dataset.id === openId;
    item.querySelector(".body")?.remove();
    if (item.open) item.append(openSite(listed.sites[open], linkTo({ site: openId })));
  }
  const range = `${number((page - 1) * PAGE + 1)}–${number(Math.min(page * PAGE, listed.sites.length))}`;
  byId("count").textContent = (listed.sites.length ? `${range} of ${number(listed.sites.length)}` : "No site matches") +
    (openId && open < 0 ? ". The site that the link names is not among them." : "");
  byId("clear").hidden = !controls.some((control) => control.value);
}

function showValue(control) {
  const value = address.get(control.name) ?? "";
  if (control.value !== value) control.value = value;
  // A link from another run may name what this one lacks. The control shows it, as the list obeys it.
  if (control.options && control.value !== value) control.add(new Option(value, value, false, true));
  if (value) control.parentElement.hidden = false;
}

function showPage(page, pages) {
  listed.page = page;
  const shown = listed.sites.slice((page - 1) * PAGE, page * PAGE);
  byId("list").replaceChildren(...shown.map((site) => element("li", {}, closedSite(site, states(site)))));
  byId("pager").hidden = pages === 1;
  byId("previous").disabled = page === 1;
  byId("following").disabled = page === pages;
}

function showBreakdowns() {
  const kinds = listed.sites.map((site) => kindOf(states(site)));
  const tables = Object.keys(BREAKDOWNS).map((name) => breakdown(name, listed.sites, VALUES[name], kinds, linkTo));
  const key = kinds.includes("suspect") &&
    element("p", { className: "small" }, "A suspect may be an old site: nothing shows for sure which sites are new.");
  byId("breakdowns").replaceChildren(...[...tables, key].filter(Boolean));
}

function reveal() {
  const open = byId("list").querySelector(".site[open]");
  (open ?? byId("sites")).scrollIntoView();
  (open?.firstChild ?? byId("sites")).focus({ preventScroll: true });
}

function turn(pages) {
  go(linkTo({ page: listed.page + pages }));
  reveal();
}

function onClick(event) {
  const link = event.target.closest("a[href^='#']");
  const item = event.target.closest(".site > summary")?.parentElement;
  if (item) {
    event.preventDefault();
    const top = item.getBoundingClientRect().top;
    go(linkTo({ site: item.open ? "" : item.dataset.id, page: listed.page > 1 ? listed.page : "" }));
    scrollBy(0, item.getBoundingClientRect().top - top); // Closing the site above must not move this one.
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (link.hash !== "#sites") go(addressAfter(link));
    reveal();
  }
}

// A link adds its filters to the chosen ones. A link to one site drops them, since they might hide that site.
function addressAfter(link) {
  const filters = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
  return link.hash && !filters.site ? linkTo(filters) : link.getAttribute("href");
}

function onKey(event) {
  if (event.target.closest("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    controls[0].select();
    controls[0].focus();
  } else if (event.key === "j" || event.key === "k") {
    const items = [...byId("list").querySelectorAll(".site")];
    items[items.indexOf(event.target.closest(".site")) + (event.key === "j" ? 1 : -1)]?.firstChild.focus();
  }
}

for (const select of controls.filter((control) => control.options && control.name in VALUES)) {
  const values = distinct(sites, VALUES[select.name]).sort();
  for (const value of values) select.add(new Option(value));
  select.parentElement.hidden = !values.length;
}
// All the letters that are typed into one field are one step for Back.
let typingIn = null;
byId("filters").addEventListener("input", ({ target }) => {
  go(linkTo({ [target.name]: target.value }), target === typingIn);
  typingIn = target.options ? null : target;
});
byId("filters").addEventListener("focusout", () => (typingIn = null));
byId("filters").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.options) return;
  event.preventDefault();
  byId("list").querySelector("summary")?.focus();
});
byId("previous").addEventListener("click", () => turn(-1));
byId("following").addEventListener("click", () => turn(1));
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
addEventListener("popstate", () => {
  typingIn = null;
  show();
  if (address.get("site")) reveal();
});
byId("explorer").hidden = false;
show();
if (location.hash) reveal();
