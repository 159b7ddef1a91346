// Brings the overview to life: its tables, its charts, and the choice of models that they share.
"use strict";

const Overview = (() => {
  const { html } = Dom;
  const redraws = [];
  let [entries, offered, chosen] = [[], new Set(), new Set()];

  /** The charts' data, in which each series knows its place. */
  async function data() {
    const loaded = await Data.load("overview/charts");
    const lists = [loaded.entries, ...Object.values(loaded.charts).map((each) => each.series ?? [])];
    for (const list of lists) list.forEach((series, index) => (series.index = index));
    return loaded;
  }

  function choose(entry, isChosen) {
    offered.add(entry);
    if (isChosen) chosen.add(entry);
    else chosen.delete(entry);
    Route.amend({ models: [...chosen].map((each) => each.name) });
    redraws.forEach((redraw) => redraw());
  }

  /** A check box for each leader, and a field in which to find any other model. */
  function modelChooser() {
    const boxes = new Map();
    const finder = html("input", {
      type: "search",
      list: "models",
      placeholder: `Add one of ${Dom.count(entries.length, "model")}`,
      "aria-label": "Add a model",
      hidden: offered.size === entries.length,
      change() {
        const entry = entries.find((each) => each.name === finder.value.trim());
        if (!entry) return;
        finder.value = "";
        choose(entry, true);
      },
    });
    redraws.push(() => {
      for (const entry of offered) {
        if (!boxes.has(entry)) {
          const change = (event) => choose(entry, event.target.checked);
          boxes.set(entry, html("input", { type: "checkbox", change }));
          finder.before(html("label", {}, boxes.get(entry), entry.name));
        }
        boxes.get(entry).checked = chosen.has(entry);
      }
    });
    return html("div", { class: "chips", role: "group", "aria-label": "Models" }, finder);
  }

  /** The screen shows one panel at a time, and a print shows all. */
  function mount(element, name, chart) {
    const panels = chart.panels.map(() => html("div", { class: "panel" }));
    const open = (at) => panels.forEach((panel, n) => panel.classList.toggle("folded", n !== at));
    const tabs = chart.panels.map(({ title }, n) => {
      const radio = { type: "radio", name: `panel-${name}`, checked: !n, change: () => open(n) };
      return html("label", {}, html("input", radio), title);
    });
    open(0);
    Dom.replace(
      element,
      html("div", { class: "chips panels", role: "radiogroup", "aria-label": "Suite" }, tabs),
      !chart.series && entries.length > 1 && modelChooser(),
      panels,
    );
    redraws.push(() => {
      const series = chart.series ?? entries.filter((entry) => chosen.has(entry));
      chart.panels.forEach((panel, n) => {
        const title = html("h3", { class: "printed" }, panel.title);
        Dom.replace(panels[n], title, Charts.draw(chart, panel, series));
      });
    });
  }

  async function start() {
    document.querySelectorAll("#overview table").forEach(Tables.enhance);
    const places = [...document.querySelectorAll("[data-chart]")];
    if (!places.length) return;
    try {
      const loaded = await data();
      entries = loaded.entries;
      const leaders = entries.filter((entry) => entry.is_leader);
      const named = Route.current().query.getAll("models");
      const asked = entries.filter((entry) => named.includes(entry.name));
      [offered, chosen] = [new Set([...leaders, ...asked]), new Set(asked.length ? asked : leaders)];
      const names = entries.map((entry) => html("option", { value: entry.name }));
      document.body.append(html("datalist", { id: "models" }, names));
      for (const place of places) {
        mount(place, place.dataset.chart, loaded.charts[place.dataset.chart]);
      }
      redraws.forEach((redraw) => redraw());
    } catch (error) {
      for (const place of places) Dom.replace(place, Dom.notice(error.message));
    }
  }

  return { start, data };
})();
