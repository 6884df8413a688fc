// Which sites a search finds. A search is text pasted from the compiler, a path with a line, or any words.

const SEVERITY = /(?:^|\s)(warning|(?:fatal )?error|note)(?: ([C#][\w-]+))?: /;
const FLAG = /\s*\[(?:-Werror,)?(-W[^\],\s]*)(?:,[^\]]*)?\]/;
// Such as `:12:5`, `(12,5)` or ` +12`.
const LINE_AND_COLUMN = /(?::|\(| \+)(\d+)(?:[:,](\d+))?/g;
// A log viewer may spell out the escape character, or drop it.
const ESCAPE = String.raw`(?:\x1b|\^\[|\\(?:e|x1b|033|u001b)|ESC|[\u241b\ufffd])`;
const COLOUR = String.raw`${ESCAPE}\[[\d;]*[mK]|\[[\d;]*m\[K|\[[\d;]+m`;
const GCC_LINK = String.raw`${ESCAPE}?\]8;;(?:[^\s\x07]*?(?:\x07|\^G|${ESCAPE}\\))`;
const TERMINAL_CODES = new RegExp(`${GCC_LINK}|${COLOUR}`, "g");
// The line number in front of quoted source.
const GUTTER = /^\d+ \| /;
const NEAR_LINES = 3;

// Returns { sites }, and also a `remark` when they are not an exact match.
function search(query, sites) {
  const text = query.replace(TERMINAL_CODES, "").trim().replace(GUTTER, "");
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

function filesOf(site) {
  return [site.path, ...site.allNotes.map(([path]) => path)];
}

// The pasted path, line and column, or null if no site or note is in that file.
function findPlace(pasted, sites) {
  const known = distinct(sites, filesOf);
  const candidates = [...pasted.lead.matchAll(LINE_AND_COLUMN)];
  // A diagnostic's own place is the last one. Those before it are a timestamp or "In file included from".
  for (const found of pasted.isWholeLine ? candidates.slice(-1) : candidates) {
    const paths = pathsEnding(pasted.lead.slice(0, found.index), known);
    if (paths.size) return { paths, line: Number(found[1]), column: Number(found[2]) };
  }
  return null;
}

// The known paths that the text may end in. A compiler spells a path longer than the page, a person shorter.
function pathsEnding(text, paths) {
  const withoutDots = text.replace(/\/(\.\/)+/g, "/").replace(/\/[^/.][^/]*\/\.\.(?=\/)/g, "");
  const startsAName = (path) => !/[\w.-]/.test(withoutDots.at(-path.length - 1) ?? "");
  const contained = paths.filter((path) => withoutDots.endsWith(path) && startsAName(path));
  if (contained.length) return new Set(contained.sort((a, b) => b.length - a.length).slice(0, 1));
  const lastWord = withoutDots.split(/[ :]/).at(-1).replace(/^(\.*\/)+/, "");
  return new Set(paths.filter((path) => path.endsWith(`/${lastWord}`)));
}

// One place prints another message for each instantiation, so the place counts for more than the words.
function atPlace(where, pasted, sites) {
  const isThere = (path, line, column) =>
    line === where.line && (!where.column || !column || column === where.column) && where.paths.has(path);
  const own = sites.filter((site) => isThere(site.path, site.line, site.column));
  const byNote = sites.filter((site) => site.allNotes.some((note) => isThere(...note)));
  const exact = (pasted.isNote ? [byNote, own] : [own, byNote]).find((found) => found.length);
  return exact ? { sites: exact } : nearest(where, pasted, sites);
}

// The file may have changed since the line was copied: look for the same message, or else a few lines away.
function nearest(where, pasted, sites) {
  const distance = (site) => {
    const places = pasted.isNote ? site.allNotes : [[site.path, site.line]];
    const inFile = places.filter(([path]) => where.paths.has(path));
    return Math.min(...inFile.map(([, line]) => Math.abs(line - where.line)));
  };
  const inFile = sites.filter((site) => distance(site) < Infinity);
  const sameWords = pasted.isWholeLine ? withWords(pasted.message, inFile) : [];
  const close = sameWords.length ? sameWords : inFile.filter((site) => distance(site) <= NEAR_LINES);
  const least = close.reduce((lines, site) => Math.min(lines, distance(site)), Infinity);
  return {
    sites: close.filter((site) => distance(site) === least),
    remark: "Nothing is at exactly that place, so this is the nearest in the file.",
  };
}

// A page keeps the notes of only one occurrence of a site, and cuts a long backtrace.
function withNotesLeftOut(where, sites) {
  const isCut = (site) => site.notes.some(([path]) => !path);
  const partial = sites.filter((site) => isCut(site) || (site.times > 1 && site.allNotes.length));
  const inFile = partial.filter((site) => filesOf(site).some((path) => where?.paths.has(path)));
  return {
    sites: inFile.length ? inFile : partial,
    remark: "The page does not hold that note. It may belong to one of these sites, whose notes were cut.",
  };
}

function withWords(text, sites) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  // The lower-case text is kept for the next keystroke. Many sites share a note, so each note keeps its own.
  const ownText = (site) => (site.text ??=
    `${place(site.path, site.line, site.column)} ${site.flag} ${site.message} ${site.source}`.toLowerCase());
  const noteText = (note) => (note.text ??= note[3].toLowerCase());
  const hasWord = (site, word) =>
    ownText(site).includes(word) || site.allNotes.some((note) => noteText(note).includes(word));
  return sites.filter((site) => words.every((word) => hasWord(site, word)));
}
