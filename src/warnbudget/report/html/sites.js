"use strict";
(() => {
  const PAGE = 50;
  const byId = (id) => document.getElementById(id);
  if (!byId("data")) return;
  const sites = JSON.parse(byId("data").textContent).map(
    ([state, flag, path, line, column, message, source, times, targets]) => ({
      state, flag, path, line, column, message, source, times,
      targets: targets ? targets.split(" ") : [],
      place: [path || "(no location)", line, column].filter(Boolean).join(":"),
    }));
  const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
  const byPath = (a, b) => compare(a.path, b.path) || a.line - b.line || a.column - b.column;
  const orders = {
    path: byPath,
    flag: (a, b) => compare(a.flag, b.flag) || byPath(a, b),
    times: (a, b) => b.times - a.times,
  };
  const tones = { new: "bad", over: "bad", fixed: "good", regrouped: "unsure" };
  let shown = sites;
  let first = 0;

  // Log text only ever becomes textContent.
  function add(parent, name, className, text = "") {
    const child = parent.appendChild(document.createElement(name));
    child.className = className;
    child.textContent = text;
    return child;
  }

  function draw() {
    const list = byId("sites");
    list.replaceChildren();
    for (const site of shown.slice(first, first + PAGE)) {
      const item = add(list, "li", "");
      const head = add(item, "div", "head");
      if (site.state) add(head, "span", `tag ${tones[site.state]}`, site.state);
      add(head, "b", "mono", site.place);
      add(head, "span", "mono muted", site.flag);
      const times = site.times > 1 ? `${site.times.toLocaleString("en")} times` : "";
      add(head, "span", "muted end", [times, site.targets.join(", ")].filter(Boolean).join(" · "));
      add(item, "p", "", site.message);
      if (site.source) add(item, "pre", "", `${site.line} | ${site.source}`);
    }
    const last = Math.min(first + PAGE, shown.length);
    const [from, to, total] = [first + 1, last, shown.length].map((n) => n.toLocaleString("en"));
    byId("count").textContent = shown.length ? `${from}–${to} of ${total}` : "No site matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = last === shown.length;
  }

  function filter() {
    const [flag, state, target, sort] = ["flag", "state", "target", "sort"].map((id) => byId(id).value);
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const text = (site) => (site.text ??= `${site.place} ${site.flag} ${site.message} ${site.source}`.toLowerCase());
    shown = sites.filter((site) =>
      (!flag || site.flag === flag) && (!state || site.state === state) &&
      (!target || site.targets.includes(target)) && words.every((word) => text(site).includes(word)));
    if (sort) shown.sort(orders[sort]);
    first = 0;
    draw();
  }

  function turn(pages) {
    first += pages * PAGE;
    draw();
    byId("controls").scrollIntoView();
  }

  for (const [id, values] of [["flag", (s) => s.flag], ["state", (s) => s.state], ["target", (s) => s.targets]]) {
    const distinct = [...new Set(sites.flatMap(values))].filter(Boolean).sort();
    for (const value of distinct) byId(id).add(new Option(value, value));
    byId(id).parentElement.hidden = !distinct.length;
  }
  byId("controls").addEventListener("input", filter);
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  for (const button of document.querySelectorAll("button.flag")) {
    button.addEventListener("click", () => {
      byId("flag").value = button.dataset.flag;
      filter();
      byId("flag").focus();
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  });
  draw();
})();
