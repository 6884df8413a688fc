// One site, closed and open.

const TONES = { new: "bad", fixed: "good", gone: "good", "changed line": "unsure", regrouped: "unsure", unknown: "unsure", over: "bad", suspect: "unsure" };
const MARKED = ["new", "changed line", "fixed", "gone", "regrouped", "unknown"];
const number = (value) => value.toLocaleString("en");

// Text from a log only ever becomes a text node.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function withData(made, data) {
  Object.assign(made.dataset, data);
  return made;
}

function breakable(path) {
  return path.split(/(?<=\/)/).flatMap((piece) => [piece, element("wbr")]);
}

function closedSite(site, states) {
  const tags = MARKED.filter((state) => states.includes(state));
  const blame = ["over", "suspect"].find((state) => states.includes(state));
  const printed = [site.times > 1 && `${number(site.times)} times`, site.fixits.length && "has a fix-it"];
  const head = element("span", { className: "head" },
    tags.map((state) => element("span", { className: `tag ${TONES[state]}` }, state)),
    element("b", { className: "mono" }, breakable(place(site.path, site.line, site.column))),
    element("span", { className: "small end" }, printed.filter(Boolean).join(" · ")));
  const flag = element("span", { className: `mono ${TONES[blame] ?? "faint"}` }, site.flag);
  if (blame) flag.title = "This flag is over budget";
  const summary = element("summary", {}, head, element("span", { className: "clamp" }, site.message.slice(0, 400)), flag);
  return withData(element("details", { className: "site" }, summary), { id: site.id });
}

// `address` has the site and the filters that are chosen.
function openSite(site, address) {
  const part = (title, items) => items.length && element("div", {}, element("h3", {}, title), items);
  return element("div", { className: "body" },
    element("p", { className: "message" }, site.message),
    source(site),
    part("The compiler's fix", site.fixits.map(fixIt)),
    part("Notes", site.notes.length ? [element("ol", { className: "notes" }, site.notes.map(note))] : []),
    about(site),
    actions(site, address));
}

function source(site) {
  const lines = site.excerpt.length ? site.excerpt : site.source ? [[site.line, site.source, "", ""]] : [];
  return lines.length && element("pre", { className: "source" }, lines.map(([line, before, marked, after]) => withData(
    element("span", { className: line === site.line ? "lit" : "" }, before, marked && element("mark", {}, marked), after),
    { line })));
}

function fixIt([choice, edits, result]) {
  return element("div", {},
    choice && element("p", {}, `One choice: ${choice}`),
    edits.map(([what, text]) => element("p", {}, `${what} `, text && element("code", {}, text))),
    result && element("pre", { className: "source" }, withData(element("span", { className: "good" }, result), { line: "+" })));
}

function note([path, line, column, message, link]) {
  const properties = { className: "mono", ...(link && { href: lineLink(link, line) }) };
  return element("li", {},
    path && element(link ? "a" : "b", properties, breakable(place(path, line, column))),
    element("p", { className: path ? "message" : "message faint" }, message));
}

function about(site) {
  const others = site.unitCount > site.units.length ? [`and ${number(site.unitCount - site.units.length)} more`] : [];
  const lanes = site.lanes.filter(([lane]) => lane).map(([lane, state]) => (state ? `${lane} (${state})` : lane));
  const rows = [
    ["Printed", `${site.times > 1 ? `${number(site.times)} times` : "once"}, as ${site.isFatal ? "an error" : "a warning"}`],
    ["Was under", site.oldFlag],
    ["Owners", site.owners.join(", ")],
    ["Lanes", lanes.join(", ")],
    ["Targets", site.targets.join(", ") + (site.mayHaveMoreTargets ? " and perhaps others" : "")],
    [site.unitCount ? "Units" : "Units include", [...site.units, ...others].join("\n")],
  ];
  return element("dl", { className: "about" },
    rows.filter(([, text]) => text).flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));
}

function actions(site, address) {
  const copy = (label, text) => navigator.clipboard && withData(element("button", { type: "button" }, label), { copy: text });
  return element("p", { className: "actions" },
    site.link && element("a", { href: lineLink(site.link, site.line) }, `View on ${new URL(site.link).host}`),
    site.manual && element("a", { href: site.manual }, `About ${site.flag}`),
    copy("Copy link", new URL(address, location).href),
    site.path && copy("Copy location", place(site.path, site.line, site.column)));
}

function lineLink(link, line) {
  return line ? `${link}#L${line}` : link;
}
