// Reads the sites from the page's JSON. site_data.py describes the format.

function readSites(json) {
  const { values, fields, rows, laneRows } = JSON.parse(json);
  for (const list of values) if (Array.isArray(list)) for (let at = 0; at < list.length; at++) list[at] = values[list[at]];
  // A field is looked up when it is read, which spares copying a million of them.
  class Site {
    constructor(row) {
      this.row = row;
      // The same site as other lanes printed it, such as with gcc's message in place of clang's.
      this.versions = [];
    }

    inLane(lane) {
      return this.versions.find((version) => version.lane === lane) ?? this;
    }
  }
  fields.forEach((field, at) => Object.defineProperty(Site.prototype, field, { get() { return values[this.row[at]]; } }));
  const sites = rows.map((row) => new Site(row));
  for (const [index, lane, row] of laneRows) sites[index].versions.push(Object.assign(new Site(row), { lane: values[lane] }));
  return sites;
}

function distinct(sites, valuesOf) {
  const found = new Set();
  for (const site of sites) for (const value of valuesOf(site)) if (value) found.add(value);
  return [...found];
}

function place(path, line, column) {
  return [path || "(no location)", line, column].filter(Boolean).join(":");
}
