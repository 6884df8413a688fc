// One site in the list, closed and open.

// The states that a site is tagged with, and their colours.
const STATE_TONES = {
  new: "bad",
  "changed line": "unsure",
  fixed: "good",
  gone: "good",
  regrouped: "unsure",
  unknown: "unsure",
};
// These two only colour the site's flag.
const BLAME_TONES = { over: "bad", suspect: "unsure" };
const MOST_SUMMARY_CHARS = 400;

function closedSite(site, states) {
  const tags = Object.keys(STATE_TONES)
    .filter((state) => states.includes(state))
    .map((state) => element("span", { className: `tag ${STATE_TONES[state]}` }, state));
  const details = [site.times > 1 && `${number(site.times)} times`, site.fixits.length && "has a fix-it"];
  const head = element("span", { className: "head" },
    tags,
    element("b", { className: "mono" }, breakable(place(site.path, site.line, site.column))),
    element("span", { className: "small end" }, details.filter(Boolean).join(" · ")));
  const message = element("span", { className: "clamp" }, site.message.slice(0, MOST_SUMMARY_CHARS));
  const blame = Object.keys(BLAME_TONES).find((state) => states.includes(state));
  const flag = element("span", { className: `mono ${BLAME_TONES[blame] ?? "faint"}` }, site.flag);
  if (blame) flag.title = "This flag is over budget";
  const summary = element("summary", {}, head, message, flag);
  return element("details", { className: "site", data: { id: site.id } }, summary);
}

// `address` names the site and the filters that are chosen.
function openSite(site, address) {
  return element("div", { className: "body" },
    element("p", { className: "message" }, site.message),
    sourceLines(site),
    site.fixits.length && titled("The compiler's fix", site.fixits.map(fixIt)),
    site.allNotes.length && titled("Notes", noteList(site)),
    aboutSite(site),
    siteActions(site, address));
}

function titled(title, content) {
  return element("div", {}, element("h3", {}, title), content);
}

// The lines around the site if the page has them, and otherwise the one that the compiler quoted.
function sourceLines(site) {
  const quoted = site.source ? [[site.line, site.source, "", ""]] : [];
  const lines = (site.excerpt.length ? site.excerpt : quoted).map(([line, before, marked, after]) =>
    element("span", { className: line === site.line ? "lit" : "", data: { line } },
      before, marked && element("mark", {}, marked), after));
  return lines.length && element("pre", { className: "source" }, lines);
}

function fixIt([choice, edits, fixedLine]) {
  const result = element("span", { className: "good", data: { line: "+" } }, fixedLine);
  return element("div", {},
    choice && element("p", {}, `One choice: ${choice}`),
    edits.map(([action, text]) => element("p", {}, `${action} `, text && element("code", {}, text))),
    fixedLine && element("pre", { className: "source" }, result));
}

// The end of a backtrace unfolds from the line that says where it was cut. gcc's comes after the notes.
function noteList(site) {
  const items = site.notes.map(noteItem);
  const backtraceEnd = site.backtraceEnd.map(noteItem);
  const cut = site.notes.findIndex(([path]) => !path);
  if (cut < 0 || !backtraceEnd.length) return element("ol", { className: "notes" }, items, backtraceEnd);
  items[cut].replaceChildren(element("details", {},
    element("summary", {}, site.notes[cut][3]),
    element("p", { className: "small" }, `The last ${number(backtraceEnd.length)} of them:`),
    element("ol", {}, backtraceEnd)));
  return element("ol", { className: "notes" }, items);
}

function noteItem([path, line, column, message, link]) {
  if (!path) return element("li", {}, element("p", { className: "message faint" }, message));
  const text = breakable(place(path, line, column));
  const where = link
    ? element("a", { className: "mono", href: lineLink(link, line) }, text)
    : element("b", { className: "mono" }, text);
  return element("li", {}, where, element("p", { className: "message" }, message));
}

function aboutSite(site) {
  const times = site.times > 1 ? `${number(site.times)} times` : "once";
  const lanes = site.lanes
    .filter(([lane]) => lane)
    .map(([lane, state]) => (state ? `${lane} (${state})` : lane));
  const unlisted = site.unitCount - site.units.length;
  const units = unlisted > 0 ? [...site.units, `and ${number(unlisted)} more`] : site.units;
  const rows = [
    ["Printed", `${times}, as ${site.isFatal ? "an error" : "a warning"}`],
    ["Was under", site.oldFlag],
    ["Owners", site.owners.join(", ")],
    ["Lanes", lanes.join(", ")],
    ["Targets", site.targets.join(", ") + (site.mayHaveMoreTargets ? " and perhaps others" : "")],
    [site.unitCount ? "Units" : "Units include", units.join("\n")],
  ];
  const terms = rows
    .filter(([, text]) => text)
    .flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  return element("dl", { className: "about" }, terms);
}

function siteActions(site, address) {
  const link = (href, text) => element("a", { href }, text);
  const copyButton = (label, copy) =>
    navigator.clipboard && element("button", { type: "button", data: { copy } }, label);
  return element("p", { className: "actions" },
    site.link && link(lineLink(site.link, site.line), `View on ${new URL(site.link).host}`),
    site.manual && link(site.manual, `About ${site.flag}`),
    copyButton("Copy link", new URL(address, location).href),
    site.path && copyButton("Copy location", place(site.path, site.line, site.column)));
}

function lineLink(link, line) {
  return line ? `${link}#L${line}` : link;
}
