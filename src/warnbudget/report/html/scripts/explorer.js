// The list of sites. The address is its only state: an action changes the address, and show() follows it.

const SITES_PER_PAGE = 50;
const CONTROLS = [...byId("filters").elements];

// What the address says after its `#`: the filters, the page and the open site.
let address = new URLSearchParams();
// What is drawn, so that opening a site does not filter all the sites again.
let listed = { filters: null, sites: [], page: 0 };
// The field that is being typed in. All its keystrokes are one step for the browser's Back.
let typingIn = null;

const statesInLane = (site) => statesOf(site, address.get("lane"));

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
  CONTROLS.forEach(showValue);
  const filters = JSON.stringify(CONTROLS.map((control) => control.value));
  if (filters !== listed.filters) {
    const { sites, remark } = matching(address);
    listed = { filters, sites, page: 0 };
    byId("inexact").textContent = remark ?? "";
    showBreakdowns();
  }
  const openId = address.get("site");
  const openIndex = openId ? listed.sites.findIndex((site) => site.id === openId) : -1;
  showPage(openIndex >= 0 ? Math.floor(openIndex / SITES_PER_PAGE) + 1 : parseInt(address.get("page")) || 1);
  showOpenSite(listed.sites[openIndex]);
  showCount(openId && openIndex < 0);
  byId("clear").hidden = !CONTROLS.some((control) => control.value);
}

function showValue(control) {
  const value = address.get(control.name) ?? "";
  if (control.value !== value) control.value = value;
  // A link from another run may name a value that this page lacks. The list obeys it, so it must show.
  if (control.options && control.value !== value) control.add(new Option(value, value, false, true));
  if (value) control.parentElement.hidden = false;
}

function showPage(wanted) {
  const pages = Math.max(1, Math.ceil(listed.sites.length / SITES_PER_PAGE));
  const page = Math.min(Math.max(wanted, 1), pages);
  if (page === listed.page) return;
  listed.page = page;
  const sites = listed.sites.slice((page - 1) * SITES_PER_PAGE, page * SITES_PER_PAGE);
  const items = sites.map((site) => element("li", {}, closedSite(site, statesInLane(site))));
  byId("list").replaceChildren(...items);
  byId("pager").hidden = pages === 1;
  byId("previous").disabled = page === 1;
  byId("following").disabled = page === pages;
}

function showOpenSite(site) {
  for (const item of byId("list").querySelectorAll(".site")) {
    item.open = item.dataset.id === site?.id;
    item.querySelector(".body")?.remove();
    if (item.open) item.append(openSite(site, linkTo({ site: site.id })));
  }
}

function showCount(lacksLinkedSite) {
  const total = listed.sites.length;
  const first = (listed.page - 1) * SITES_PER_PAGE + 1;
  const last = Math.min(listed.page * SITES_PER_PAGE, total);
  const count = total ? `${number(first)}–${number(last)} of ${number(total)}` : "No site matches";
  byId("count").textContent = lacksLinkedSite ? `${count}. The linked site is not among them.` : count;
}

function showBreakdowns() {
  const kinds = listed.sites.map((site) => kindOf(statesInLane(site)));
  const parts = [];
  for (const filter of Object.keys(BREAKDOWN_TITLES)) {
    const rows = breakdownRows(listed.sites, kinds, FILTERS[filter]);
    if (rows.length) parts.push(breakdown(filter, rows, linkTo));
  }
  if (kinds.includes("suspect")) {
    const meaning = "A suspect may be an old site: nothing shows for sure which sites are new.";
    parts.push(element("p", { className: "small" }, meaning));
  }
  byId("breakdowns").replaceChildren(...parts);
}

function scrollToSites() {
  const open = byId("list").querySelector(".site[open]");
  (open ?? byId("sites")).scrollIntoView();
  (open?.firstChild ?? byId("sites")).focus({ preventScroll: true });
}

function turnPage(step) {
  go(linkTo({ page: listed.page + step }));
  scrollToSites();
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
    scrollToSites();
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
    const searchField = byId("filters").elements.q;
    searchField.select();
    searchField.focus();
  } else if (event.key === "j" || event.key === "k") {
    const items = [...byId("list").querySelectorAll(".site")];
    items[items.indexOf(event.target.closest(".site")) + (event.key === "j" ? 1 : -1)]?.firstChild.focus();
  }
}

function onFilterInput({ target }) {
  go(linkTo({ [target.name]: target.value }), target === typingIn);
  typingIn = target.options ? null : target;
}

function onFilterKey(event) {
  if (event.key !== "Enter" || event.target.options) return;
  event.preventDefault();
  byId("list").querySelector("summary")?.focus();
}

function onBackOrForward() {
  typingIn = null;
  show();
  if (address.get("site")) scrollToSites();
}

function start() {
  for (const select of CONTROLS.filter((control) => control.options && control.name in FILTERS)) {
    const values = distinct(SITES, FILTERS[select.name]).sort();
    for (const value of values) select.add(new Option(value));
    select.parentElement.hidden = !values.length;
  }
  byId("filters").addEventListener("input", onFilterInput);
  byId("filters").addEventListener("keydown", onFilterKey);
  byId("filters").addEventListener("focusout", () => (typingIn = null));
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("following").addEventListener("click", () => turnPage(1));
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  addEventListener("popstate", onBackOrForward);
  byId("explorer").hidden = false;
  show();
  if (location.hash) scrollToSites();
}

start();
