// The sites, and which of them a search finds. site_data.py describes the data.

function readSites(json) {
  const { values, fields, rows } = JSON.parse(json);
  for (const list of values) if (Array.isArray(list)) for (let at = 0; at < list.length; at++) list[at] = values[list[at]];
  // A field is looked up when it is read, which spares copying a million of them.
  class Site {
    constructor(row) {
      this.row = row;
    }
  }
  fields.forEach((field, at) => Object.defineProperty(Site.prototype, field, { get() { return values[this.row[at]]; } }));
  return rows.map((row) => new Site(row));
}

function distinct(sites, valuesOf) {
  const found = new Set();
  for (const site of sites) for (const value of valuesOf(site)) if (value) found.add(value);
  return [...found];
}

function place(path, line, column) {
  return [path || "(no location)", line, column].filter(Boolean).join(":");
}

const SEVERITY = /(?:^|\s)(?:warning|(?:fatal )?error|note)(?: ([C#][\w-]+))?: /;
const FLAG = /\s*\[(?:-Werror,)?(-W[^\],\s]*)(?:,[^\]]*)?\]$/;
const LINE_AND_COLUMN = /(?::|\(| \+)(\d+)(?:[:,](\d+))?/g;

// A search is a line from the compiler, a path with a line number, or words in any order.
function search(query, sites) {
  const text = query.trim().replace(/^\d+ \| /, "");
  if (!text) return sites;
  const severity = SEVERITY.exec(text);
  const bracket = FLAG.exec(text);
  const before = severity ? text.slice(0, severity.index) : text;
  const here = atPlace(before.replaceAll("\\", "/"), sites);
  const flag = bracket ? bracket[1].replace("-Werror=", "-W").split("=")[0] : severity?.[1];
  const flagged = (found) => (flag && flag !== "-Werror" ? found.filter((site) => site.flag.split("=")[0] === flag) : found);
  // One place prints another message for each instantiation, so the place decides where there is one.
  if (here) return flagged(here);
  const message = text.slice(severity ? severity.index + severity[0].length : 0).replace(FLAG, "");
  return withWords(message, flagged(sites));
}

// The sites at, or with a note at, a path and line in the text. Null if it names no path of theirs.
function atPlace(text, sites) {
  for (const found of text.matchAll(LINE_AND_COLUMN)) {
    const paths = pathsEnding(text.slice(0, found.index), sites);
    if (!paths.size) continue;
    const isThere = (path, line, column) =>
      line === +found[1] && (!found[2] || !column || column === +found[2]) && paths.has(path);
    const own = sites.filter((site) => isThere(site.path, site.line, site.column));
    return own.length ? own : sites.filter((site) => site.notes.some((note) => isThere(...note)));
  }
  return null;
}

// The compiler may spell a path longer than the page does, and a person shorter.
function pathsEnding(text, sites) {
  const paths = (sites.paths ??= distinct(sites, (site) => [site.path, ...site.notes.map((note) => note[0])]));
  const spelled = text.replace(/\/(\.\/)+/g, "/").replace(/\/[^/.][^/]*\/\.\.(?=\/)/g, "");
  const short = "/" + spelled.split(" ").at(-1).replace(/^(\.*\/)+/, "");
  const whole = paths.filter((path) => spelled.endsWith(path) && !/[\w.-]/.test(spelled.at(-path.length - 1) ?? ""));
  const longest = whole.sort((a, b) => b.length - a.length).slice(0, 1);
  return new Set(longest.length ? longest : paths.filter((path) => path.endsWith(short)));
}

function withWords(text, sites) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const own = (site) =>
    (site.text ??= `${place(site.path, site.line, site.column)} ${site.flag} ${site.message} ${site.source}`.toLowerCase());
  const inNote = (note, word) => (note.text ??= note[3].toLowerCase()).includes(word);
  return sites.filter((site) => words.every((word) => own(site).includes(word) || site.notes.some((note) => inNote(note, word))));
}
