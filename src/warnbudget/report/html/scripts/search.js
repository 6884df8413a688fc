// Which sites a search finds. A search is text pasted from the compiler, a path with a line, or words in any order.

const SEVERITY = /(?:^|\s)(warning|(?:fatal )?error|note)(?: ([C#][\w-]+))?: /;
const FLAG = /\s*\[(?:-Werror,)?(-W[^\],\s]*)(?:,[^\]]*)?\]/;
const LINE_AND_COLUMN = /(?::|\(| \+)(\d+)(?:[:,](\d+))?/g;
// Colours and gcc's links. A log viewer may spell out the escape character, or drop it.
const ESCAPE = String.raw`(?:\x1b|\^\[|\\(?:e|x1b|033|u001b)|ESC|[\u241b\ufffd])`;
const TERMINAL_CODES = new RegExp(
  String.raw`${ESCAPE}?\]8;;(?:[^\s\x07]*?(?:\x07|\^G|${ESCAPE}\\))|${ESCAPE}\[[\d;]*[mK]|\[[\d;]*m\[K|\[[\d;]+m`, "g");
const NEAR_LINES = 3;

// Returns the sites, and a remark when they are not an exact match.
function search(query, sites) {
  const text = query.replace(TERMINAL_CODES, "").trim().replace(/^\d+ \| /, "");
  if (!text) return { sites };
  const pasted = readDiagnostic(text);
  const ofFlag = pasted.flag ? sites.filter((site) => site.flag.split("=")[0] === pasted.flag) : sites;
  const where = findPlace(pasted, sites);
  const found = where ? atPlace(where, pasted, ofFlag) : { sites: withWords(pasted.message, ofFlag) };
  return found.sites.length || !pasted.isNote ? found : withNotesLeftOut(where, sites);
}

// Splits `lead: warning: message [-Wflag]`. What follows the flag, such as the quoted source, is dropped.
function readDiagnostic(text) {
  const severity = SEVERITY.exec(text);
  const rest = severity ? text.slice(severity.index + severity[0].length) : text;
  const bracket = FLAG.exec(rest);
  const flag = bracket ? bracket[1].replace("-Werror=", "-W").split("=")[0] : severity?.[2];
  return {
    lead: (severity ? text.slice(0, severity.index) : text).replaceAll("\\", "/"),
    isWholeLine: Boolean(severity),
    isNote: severity?.[1] === "note",
    flag: flag !== "-Werror" && flag,
    message: bracket ? rest.slice(0, bracket.index) : rest,
  };
}

// The pasted path, line and column, or null if no site or note is in that file.
function findPlace(pasted, sites) {
  const known = distinct(sites, (site) => [site.path, ...site.notes.map(([path]) => path)]);
  const candidates = [...pasted.lead.matchAll(LINE_AND_COLUMN)];
  // A diagnostic's own place is the last one. Those before it are a timestamp or "In file included from".
  for (const found of pasted.isWholeLine ? candidates.slice(-1) : candidates) {
    const paths = pathsEnding(pasted.lead.slice(0, found.index), known);
    if (paths.size) return { paths, line: +found[1], column: +found[2] };
  }
  return null;
}

// The compiler may spell a path longer than the page does, and a person shorter.
function pathsEnding(text, paths) {
  const spelled = text.replace(/\/(\.\/)+/g, "/").replace(/\/[^/.][^/]*\/\.\.(?=\/)/g, "");
  const short = "/" + spelled.split(/[ :]/).at(-1).replace(/^(\.*\/)+/, "");
  const whole = paths.filter((path) => spelled.endsWith(path) && !/[\w.-]/.test(spelled.at(-path.length - 1) ?? ""));
  const longest = whole.sort((a, b) => b.length - a.length).slice(0, 1);
  return new Set(longest.length ? longest : paths.filter((path) => path.endsWith(short)));
}

// One place prints another message for each instantiation, so the place counts for more than the words.
function atPlace(where, pasted, sites) {
  const isThere = (path, line, column) =>
    line === where.line && (!where.column || !column || column === where.column) && where.paths.has(path);
  const own = sites.filter((site) => isThere(site.path, site.line, site.column));
  const byNote = sites.filter((site) => site.notes.some((note) => isThere(...note)));
  const exact = (pasted.isNote ? [byNote, own] : [own, byNote]).find((found) => found.length);
  return exact ? { sites: exact } : nearest(where, pasted, sites);
}

// The file may have changed since the line was copied: look for the same message, or else a few lines away.
function nearest(where, pasted, sites) {
  const placesOf = (site) => (pasted.isNote ? site.notes : [[site.path, site.line]]);
  const distance = (site) =>
    Math.min(...placesOf(site).filter(([path]) => where.paths.has(path)).map(([, line]) => Math.abs(line - where.line)));
  const inFile = sites.filter((site) => distance(site) < Infinity);
  const sameWords = pasted.isWholeLine ? withWords(pasted.message, inFile) : [];
  const close = sameWords.length ? sameWords : inFile.filter((site) => distance(site) <= NEAR_LINES);
  const least = close.reduce((lines, site) => Math.min(lines, distance(site)), Infinity);
  return {
    sites: close.filter((site) => distance(site) === least),
    remark: "Nothing is at exactly that place, so this is the nearest in the file.",
  };
}

// A page keeps the notes of one occurrence of a site, and cuts a long backtrace. The cut is a note with no path.
function withNotesLeftOut(where, sites) {
  const partial = sites.filter((site) => site.notes.some(([path]) => !path) || (site.times > 1 && site.notes.length));
  const inFile = partial.filter((site) => [[site.path], ...site.notes].some(([path]) => where?.paths.has(path)));
  return {
    sites: inFile.length ? inFile : partial,
    remark: "The page does not hold that note. It may belong to one of these sites, which printed more notes than are kept.",
  };
}

function withWords(text, sites) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const own = (site) =>
    (site.text ??= `${place(site.path, site.line, site.column)} ${site.flag} ${site.message} ${site.source}`.toLowerCase());
  const inNote = (note, word) => (note.text ??= note[3].toLowerCase()).includes(word);
  return sites.filter((site) => words.every((word) => own(site).includes(word) || site.notes.some((note) => inNote(note, word))));
}
