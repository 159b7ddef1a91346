// Brings the overview to life: its tables, its charts, and the choice of models that they share.
// What the reader has chosen is in the address, so that Back and a reload keep it.
"use strict";

const Overview = (() => {
  const { html } = Dom;
  const redraws = [];
  let [mounted, drawn] = [null, null];

  /** The charts' data, in which each entry knows its place and each series its heading. */
  async function data() {
    const loaded = await Data.load("overview/charts");
    loaded.entries.forEach((entry, index) => (entry.index = index));
    for (const chart of Object.values(loaded.charts)) {
      for (const series of chart.series) series.heading = loaded.entries[series.entry]?.heading;
    }
    return loaded;
  }

  function keep(changes) {
    Route.amend(changes);
    drawn = Route.current().query.toString();
  }

  function redraw(changes = {}) {
    if (Object.keys(changes).length) keep(changes);
    redraws.forEach((each) => each());
  }

  /** The entries that the address names, or else the leaders. */
  function chosenOf(entries) {
    const named = new Set(Route.current().query.getAll("models"));
    const asked = entries.filter((entry) => named.has(entry.name));
    return asked.length ? asked : entries.filter((entry) => entry.is_leader);
  }

  /** The places of the entries that have a mark in these panels of a chart. */
  const entriesIn = (chart, panels) =>
    new Set(panels.flatMap((panel) => panel.marks.map(([at]) => chart.series[at].entry)));

  /** Name the chosen models that have a rate in a panel's suite, but no row among its pairs. */
  function untestedNote({ entries, charts, limit }, chart, panel) {
    const rated = entriesIn(charts.rates, charts.rates.panels.filter(({ label }) => label === panel.label));
    const tested = entriesIn(chart, [panel]);
    const names = chosenOf(entries)
      .filter(({ index }) => rated.has(index) && !tested.has(index))
      .map(({ name }) => name);
    return names.length > 0 && html("p", { class: "note untested" }, `No row for ${names.join(", ")}. ${limit}`);
  }

  /** A check box for each charted leader and each added model, and a field to find any other. */
  function modelChooser(entries, charted) {
    const boxes = new Map();
    function choose(entry, isChosen) {
      const others = chosenOf(entries).filter((each) => each !== entry);
      redraw({ models: [...others, ...(isChosen ? [entry] : [])].map((each) => each.name) });
    }
    const finder = html("input", {
      type: "search",
      list: "models",
      placeholder: `Add one of ${Dom.count(entries.length, "model")}`,
      "aria-label": "Add a model",
      hidden: entries.every((entry) => entry.is_leader),
      change() {
        const entry = entries.find((each) => each.name === finder.value.trim());
        if (!entry) return;
        finder.value = "";
        choose(entry, true);
      },
    });
    redraws.push(() => {
      const chosen = chosenOf(entries);
      for (const entry of entries) {
        if (!boxes.has(entry) && (entry.is_leader ? charted.has(entry.index) : chosen.includes(entry))) {
          const change = (event) => choose(entry, event.target.checked);
          boxes.set(entry, html("input", { type: "checkbox", change }));
          finder.before(html("label", {}, boxes.get(entry), entry.name));
        }
        const isChosen = chosen.includes(entry);
        const state = { checked: isChosen, disabled: isChosen && chosen.length === 1 };
        Object.assign(boxes.get(entry) ?? {}, state);
      }
    });
    return html("div", { class: "chips", role: "group", "aria-label": "Models" }, finder);
  }

  /** The report's PDF has the leaders. For any other choice, the browser prints the chart alone. */
  function download(figure) {
    const file = figure.querySelector(".downloads a");
    function click() {
      figure.classList.add("printing");
      addEventListener("afterprint", () => figure.classList.remove("printing"), { once: true });
      print();
    }
    const button = html("button", { click, title: "Print this chart, or save it as PDF" }, "Print");
    figure.querySelector(".downloads").append(button);
    return (isAsWritten) => {
      button.hidden = Boolean(file) && isAsWritten;
      if (file) file.hidden = !isAsWritten;
    };
  }

  /** The screen shows one panel at a time, and a print shows all. */
  function mount(element, loaded) {
    const { entries, charts, limits } = loaded;
    const chart = charts[element.dataset.chart];
    const key = `panel.${element.dataset.chart}`;
    const panels = chart.panels.map(() => html("div", { class: "panel" }));
    const radios = chart.panels.map(({ label }) =>
      html("input", { type: "radio", name: key, change: () => redraw({ [key]: label }) }),
    );
    const tabs = radios.map((radio, n) => html("label", {}, radio, chart.panels[n].label));
    const hasEntries = chart.series.some((series) => series.entry !== null);
    const caption = html("p", { class: "note" });
    const offer = download(element.closest("figure"));
    Dom.replace(
      element,
      html("div", { class: "chips panels", role: "radiogroup", "aria-label": "Suite" }, tabs),
      hasEntries && entries.length > 1 && modelChooser(entries, entriesIn(chart, chart.panels)),
      panels,
      caption,
    );
    let shown = null;
    redraws.push(() => {
      const asked = chart.panels.findIndex(({ label }) => label === Route.current().query.get(key));
      const open = Math.max(0, asked);
      radios[open].checked = true;
      panels.forEach((panel, n) => panel.classList.toggle("folded", n !== open));
      const chosen = new Set(chosenOf(entries).map((entry) => entry.index));
      if (shown === (shown = [...chosen].join())) return;
      const isWanted = (series) => series.entry === null || chosen.has(series.entry);
      const drawing = Charts.draw(chart, isWanted, limits);
      panels.forEach((panel, n) => {
        const untested = chart.form === "matrix" && untestedNote(loaded, chart, chart.panels[n]);
        Dom.replace(panel, html("h3", { class: "printed" }, chart.panels[n].label), drawing.panels[n], untested);
      });
      caption.textContent = drawing.caption;
      offer(chart.series.every((each) => isWanted(each) === (entries[each.entry]?.is_leader ?? true)));
    });
  }

  async function mountAll() {
    for (const table of document.querySelectorAll("#overview table")) {
      redraws.push(Tables.enhance(table, keep));
    }
    const places = [...document.querySelectorAll("[data-chart]")];
    if (!places.length) return;
    try {
      const loaded = await data();
      const names = loaded.entries.map((entry) => html("option", { value: entry.name }));
      document.body.append(html("datalist", { id: "models" }, names));
      for (const place of places) mount(place, loaded);
    } catch (error) {
      for (const place of places) Dom.replace(place, Dom.notice(error.message));
    }
  }

  /** Show what the address asks for. One that asks for nothing keeps the reader's last choices. */
  async function update(isCurrent) {
    await (mounted ??= mountAll());
    if (!isCurrent()) return;
    const { view, query } = Route.current();
    if (!query.toString() && drawn) history.replaceState(history.state, "", Route.link(view, drawn));
    if (drawn === (drawn = Route.current().query.toString())) return;
    await Promise.all(redraws.map((each) => each()));
  }

  return { update, data };
})();
