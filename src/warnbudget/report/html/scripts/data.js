// Reads the sites from the page's JSON. site_data.py describes the format, and names a site's fields.

function readSites(json) {
  const { values, fields, rows, laneRows } = JSON.parse(json);
  for (const list of values.filter(Array.isArray)) {
    list.forEach((position, index) => (list[index] = values[position]));
  }

  class Site {
    constructor(row, lane = null) {
      this.row = row;
      this.lane = lane;
      // The same site as other lanes printed it, such as with gcc's message in place of clang's.
      this.variants = [];
    }

    inLane(lane) {
      return this.variants.find((variant) => variant.lane === lane) ?? this;
    }

    // Each is [path, line, column, message, link]. One with no path says where notes were left out.
    get allNotes() {
      return this.backtraceEnd.length ? [...this.notes, ...this.backtraceEnd] : this.notes;
    }
  }
  // A field is looked up only when it is read. A large page has a million of them.
  fields.forEach((field, index) => {
    Object.defineProperty(Site.prototype, field, {
      get() {
        return values[this.row[index]];
      },
    });
  });

  const sites = rows.map((row) => new Site(row));
  for (const [index, lane, row] of laneRows) sites[index].variants.push(new Site(row, values[lane]));
  return sites;
}

function distinct(sites, valuesOf) {
  const found = new Set();
  for (const site of sites) {
    for (const value of valuesOf(site)) if (value) found.add(value);
  }
  return [...found];
}

function place(path, line, column) {
  return [path || "(no location)", line, column].filter(Boolean).join(":");
}
