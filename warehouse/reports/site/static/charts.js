// The charts, in the same forms as `plots/drawing` gives their PDFs. Their figures come ready from
// overview/charts.js, and each rate links to its trials. All coordinates are in percent, so a
// chart fits any width, in print too.
"use strict";

const Charts = (() => {
  const { html, svg, placed, ticks, number } = Dom;
  /** An axis of costs can end far below 1. */
  const axisNumber = (value) => (Math.abs(value) < 10 ? String(Number(value.toPrecision(6))) : number(value));
  const MOST_LABELS = 8; // under a line chart
  const FIELDS = "value low high n hits isFilled short remark role replicates across".split(" ");

  /** The marks of one series in one panel, as objects that know their tip and link. */
  function marksOf(chart, panel, series, packed) {
    const marks = packed.map(([at, ...fields]) => {
      const mark = Object.fromEntries(FIELDS.map((name, n) => [name, fields[n]]));
      const category = chart.categories[at];
      const text = `${mark.value}${panel.scale.unit}`;
      const interval = mark.low ? ` (${mark.low} to ${mark.high})` : "";
      const part = panel.scale.is_mean ? "the mean" : number(mark.hits);
      const detail = chart.is_difference
        ? mark.remark.slice(mark.value.length + 2)
        : `${part} of ${Dom.count(mark.n, chart.noun)}`;
      const place = [series.label, panel.label, category.label, mark.role].filter(Boolean);
      const [x, left, right] = mark.across ?? [];
      const across = x ? `. ${chart.across}: ${x} (${left} to ${right})` : "";
      const tip = `${place.join(", ")}: ${text}${interval}, ${detail}${across}`;
      const filters = [series.filter, panel.filter, category.filter];
      const href = Data.hasEpisodes && chart.has_links && Route.link("episodes", "", ...filters);
      const link = { href, "data-tip": tip, "aria-label": tip };
      if (!href) Object.assign(link, { role: "img", tabindex: 0 });
      return { ...mark, at, category, series, panel, text, link };
    });
    return marks.sort((a, b) => a.at - b.at);
  }

  /** A panel's rows: each wanted series that it has, with its marks. */
  const rowsOf = (chart, panel, isWanted) =>
    panel.marks
      .filter(([at]) => isWanted(chart.series[at]))
      .map(([at, packed]) => marksOf(chart, panel, chart.series[at], packed));

  const categoriesOf = (rows) =>
    [...new Set(rows.flat().sort((a, b) => a.at - b.at).map((mark) => mark.category))];

  /** Give an element the colour of a series or a category. Black would vanish on a dark page. */
  function painted(element, { colour, is_dark }) {
    const isInk = ["#000000", "#222222"].includes(colour);
    element.style.setProperty("--paint", isInk ? "var(--ink)" : colour);
    element.style.setProperty("--on-paint", isInk ? "var(--card)" : is_dark ? "#fff" : "#000");
    return element;
  }

  /** The ends of an axis that holds 0 and all these marks, and a figure's place on it in percent. */
  function scale(marks) {
    const figures = marks.flatMap(({ value, low, high, replicates }) =>
      [value, low, high, ...Object.values(replicates ?? {})].filter((each) => each != null),
    );
    const [least, most] = [Math.min, Math.max].map((pick) =>
      figures.reduce((end, each) => pick(end, each), 0),
    );
    const step = 10 ** Math.floor(Math.log10((most - least) / 2 || 1));
    const [low, high] = [Math.floor(least / step) * step, Math.ceil(most / step) * step];
    return { low, high: high > low ? high : 1, at: (x) => ((x - low) / (high - low || 1)) * 100 };
  }

  function intervalRow(label, mark, { at, low }, isFilled = mark.isFilled) {
    const dot = placed("circle", isFilled ? "dot" : "dot open", { cx: at(mark.value), cy: 50 });
    dot.setAttribute("r", 4);
    const picture = svg(
      "svg",
      { "aria-hidden": "true" },
      placed("rect", "track", { width: 100, height: 100 }),
      low < 0 && placed("line", "zero", { x1: at(0), x2: at(0), y1: -50, y2: 150 }),
      mark.low && placed("line", "whisker", { x1: at(mark.low), x2: at(mark.high), y1: 50, y2: 50 }),
      dot,
    );
    const parts = [html("span", {}, label), picture, html("b", {}, mark.text)];
    return painted(html("a", { class: "bar-row", ...mark.link }, parts), mark.series);
  }

  const facet = (title, ...rows) =>
    html("div", { class: "facet" }, title && html("h3", {}, title), rows);

  const facets = (chart, axis, ...parts) => [
    html("div", { class: "facets" }, parts),
    html("p", { class: "axis-title" }, `${chart.axis}, from ${axisNumber(axis.low)} to ${axisNumber(axis.high)}${chart.unit}`),
  ];

  const legend = (parts) => html("ul", { class: "legend" }, parts);

  function intervals(chart, rows) {
    const axis = scale(rows.flat());
    return facets(chart, axis, facet("", rows.map(([mark]) => intervalRow(mark.series.label, mark, axis))));
  }

  function groups(chart, rows) {
    const axis = scale(rows.flat());
    const parts = categoriesOf(rows).map((category) => {
      const marks = rows.flat().filter((mark) => mark.category === category);
      return facet(category.label, marks.map((mark) => intervalRow(mark.series.label, mark, axis)));
    });
    return facets(chart, axis, parts);
  }

  /** A table of coloured squares. `shade` gives a mark's colour and its strength from 0 to 1. */
  function squares(label, heads, rows, text, shade) {
    const square = (mark) => {
      if (!mark) return html("td");
      const [colour, strength] = shade(mark);
      const link = html("a", { class: strength === null ? "pale" : colour, ...mark.link }, text(mark));
      link.style.setProperty("--strength", `${6 + 50 * strength}%`);
      return html("td", {}, link);
    };
    const head = heads.map((name) => html("th", { scope: "col" }, html("span", {}, name)));
    const body = rows.map(([name, marks]) =>
      html("tr", {}, html("th", { scope: "row" }, name), marks.map(square)),
    );
    const table = html(
      "table",
      { class: "squares", "aria-label": label },
      html("thead", {}, html("tr", {}, html("td"), head)),
      html("tbody", {}, body),
    );
    return html("div", { class: "scroll", tabindex: 0 }, table);
  }

  function heatMap(chart, rows, limits) {
    const isShaded = (mark) => mark.n >= limits.fewest_shaded;
    const top = rows.flat().filter(isShaded).reduce((most, mark) => Math.max(most, mark.value), 0);
    const lines = categoriesOf(rows).map((category) => {
      const marks = rows.map((its) => its.find((mark) => mark.category === category));
      const sizes = marks.filter(Boolean).map((mark) => mark.n);
      const range = [...new Set([Math.min(...sizes), Math.max(...sizes)])].join("–");
      return [[category.label, " ", html("small", {}, `n=${range}`)], marks];
    });
    const shade = (mark) => ["ahead", isShaded(mark) ? Math.max(0, mark.value / (top || 1)) : null];
    const names = rows.map(([mark]) => mark.series.label);
    return squares(chart.axis, names, lines, (mark) => mark.short, shade);
  }

  function matrix(chart, rows) {
    const names = rows.map(([mark]) => mark.series.label);
    const widest = chart.is_fraction ? 100 : Math.max(...rows.flat().map((mark) => Math.abs(mark.value)));
    const lines = rows.map((marks, n) => [
      `${n + 1}. ${names[n]}`,
      names.map((name) => marks.find((mark) => mark.category.label === name)),
    ]);
    const shade = ({ value, isFilled }) => [
      chart.sign * value > 0 ? "ahead firm" : "behind firm",
      isFilled ? 0.3 + (0.7 * Math.abs(value)) / widest : null,
    ];
    const isNarrow = innerWidth < 45 * names.length + 200 && chart.is_fraction;
    const text = ({ value }) => (isNarrow ? number(Math.sign(value) * Math.round(Math.abs(value))) : value);
    return squares(chart.axis, names.map((_, n) => n + 1), lines, text, shade);
  }

  /** One bar for each series, divided among the categories. Ablations and the like stand apart. */
  function stacks(chart, rows, _, label = (mark) => mark.series.label) {
    const bars = rows.map((marks, n) => {
      const parts = marks.map((mark) => {
        const part = painted(html("a", mark.link, html("span", {}, mark.text)), mark.category);
        part.style.flexGrow = mark.value;
        return part;
      });
      const { heading } = marks[0].series;
      const bar = [html("span", {}, label(marks[0])), html("div", { class: "stack" }, parts)];
      return [
        heading && heading !== rows[n - 1]?.[0].series.heading && html("p", { class: "apart" }, heading),
        html("div", { class: "stack-row" }, bar, html("small", {}, marks[0].remark)),
      ];
    });
    return [bars, legend(categoriesOf(rows).map((each) => painted(html("li", {}, each.label), each)))];
  }

  const gridOf = (chart, { low, high, at }) =>
    ticks(low, high, 3).map((figure) => [
      placed("line", "grid", { x1: 0, x2: 100, y1: 100 - at(figure), y2: 100 - at(figure) }),
      placed("text", "beside", { x: 0, y: 100 - at(figure) }, `${+figure.toPrecision(6)}${chart.unit}`),
    ]);

  /** A line for each series, with its band, its replicates and its best, partial and failed points. */
  function lines(chart, rows) {
    const axis = scale(rows.flat());
    const categories = categoriesOf(rows);
    const [first, last] = [categories[0].x, categories.at(-1).x];
    const toX = ({ x }) => (last > first ? 3 + ((x - first) / (last - first)) * 94 : 50);
    const toY = (figure) => 100 - axis.at(figure);
    const points = (marks, figure) => marks.map((mark) => [toX(mark.category), toY(figure(mark))]);
    const curves = rows.map((marks) => {
      const edge = [...points(marks, (mark) => mark.low), ...points(marks, (mark) => mark.high).reverse()];
      const names = new Set(marks.flatMap((mark) => Object.keys(mark.replicates ?? {})));
      const replicates = [...names].map((name) => {
        const its = marks.filter((mark) => mark.replicates?.[name]);
        return Dom.trail("replicate", points(its, (mark) => mark.replicates[name]));
      });
      const dots = marks.map((mark) => {
        const place = { cx: toX(mark.category), cy: toY(mark.value) };
        const dot = placed("circle", mark.role === "partial" || !mark.isFilled ? "dot open" : "dot", place);
        const ring = ["best", "failed"].includes(mark.role) && placed("circle", mark.role, place);
        dot.setAttribute("r", 4);
        if (ring) ring.setAttribute("r", 8);
        const side = place.cx > 80 ? "end" : place.cx < 20 ? "start" : "middle";
        const label = mark.role === "best" && placed("text", `above ${side}`, { x: place.cx, y: place.cy }, `Best: ${mark.category.label}`);
        return [svg("a", mark.link, ring, dot), label];
      });
      const { series } = marks[0];
      const line = Dom.trail(`curve variant-${series.variant % 4}`, points(marks, (mark) => mark.value));
      const band = Dom.trail(marks.length > 1 ? "band" : "replicate", edge);
      return painted(svg("g", { class: "series" }, band, replicates, line, dots), series);
    });
    let lastLabel = -Infinity;
    const labels = categories.map((category) => {
      if (toX(category) - lastLabel < 94 / MOST_LABELS) return null;
      lastLabel = toX(category);
      return placed("text", "below", { x: lastLabel, y: 100 }, category.label);
    });
    const grid = gridOf(chart, axis);
    const keys = rows.map(([{ series }]) =>
      painted(html("li", { class: `line variant-${series.variant % 4}` }, series.label), series),
    );
    const roles = new Set(rows.flat().map((mark) => mark.role).filter(Boolean));
    return [
      html("div", { class: "line-chart" }, svg("svg", { role: "group", "aria-label": chart.axis }, grid, labels, curves)),
      html("p", { class: "axis-title" }, chart.across),
      legend([keys, [...roles].map((role) => html("li", { class: role }, role))]),
    ];
  }

  /** The ticks of an axis that holds these figures, and a figure's place on it in percent. */
  function acrossScale(figures, isLogarithmic) {
    if (!isLogarithmic) {
      const { low, high, at } = scale(figures.map((value) => ({ value })));
      return { at, marked: ticks(low, high, 3) };
    }
    const powers = figures.map(Math.log10);
    const [low, high] = [Math.floor(Math.min(...powers)), Math.floor(Math.max(...powers)) + 1];
    const marked = Array.from({ length: high - low + 1 }, (_, n) => 10 ** (low + n));
    return { at: (x) => ((Math.log10(x) - low) / (high - low)) * 100, marked };
  }

  /** A point for each series with both its intervals, and a staircase through the observed front. */
  function points(chart, rows) {
    const marks = rows.flat();
    const axis = scale(marks);
    const { at, marked } = acrossScale(marks.flatMap((mark) => mark.across), chart.is_logarithmic);
    const toY = (figure) => 100 - axis.at(figure);
    const placeOf = (mark) => [at(mark.across[0]), toY(mark.value)];
    const drawn = marks.map((mark) => {
      const [x, y] = placeOf(mark);
      const dot = placed("circle", mark.isFilled ? "dot" : "dot open", { cx: x, cy: y });
      dot.setAttribute("r", 4.5 + 1.5 * (mark.series.variant % 3));
      const bars = [
        placed("line", "whisker", { x1: at(mark.across[1]), x2: at(mark.across[2]), y1: y, y2: y }),
        placed("line", "whisker", { x1: x, x2: x, y1: toY(mark.low), y2: toY(mark.high) }),
      ];
      return painted(svg("g", { class: "series" }, bars, svg("a", mark.link, dot)), mark.series);
    });
    const front = marks.filter((mark) => mark.role === "front").map(placeOf).sort((a, b) => a[0] - b[0]);
    const stairs = front.flatMap(([x, y], n) => [[x, front[Math.max(0, n - 1)][1]], [x, y]]);
    const labels = marked.map((x) => placed("text", "below", { x: at(x), y: 100 }, `${+x.toPrecision(6)}`));
    const parts = [gridOf(chart, axis), labels, Dom.trail("front", stairs), drawn];
    return [
      html("div", { class: "line-chart" }, svg("svg", { role: "group", "aria-label": chart.axis }, parts)),
      html("p", { class: "axis-title" }, chart.across),
      legend(marks.map(({ series }) => painted(html("li", {}, series.label), series))),
    ];
  }

  const FORMS = { intervals, groups, stacks, lines, matrix, points };

  /** All panels of a chart for the wanted series, and the caption. */
  function draw(chart, isWanted, limits) {
    const count = chart.series.filter(isWanted).length;
    const isHeatMap = chart.form === "groups" && count > limits.most_with_intervals;
    const form = isHeatMap ? heatMap : FORMS[chart.form];
    const panels = chart.panels.map((panel) => {
      const rows = rowsOf(chart, panel, isWanted);
      if (rows.length) return form({ ...chart, ...panel.scale }, rows, limits);
      return html("p", { class: "note" }, "None of the chosen models has a result here.");
    });
    return { panels, caption: isHeatMap ? chart.heat_caption : chart.caption };
  }

  /** A chart for one entry of the leaderboard, with all its panels together. */
  function profile(chart, entry) {
    const rows = chart.panels.flatMap((panel) => rowsOf(chart, panel, (each) => each.entry === entry));
    if (!rows.length) return null;
    if (chart.form === "stacks") {
      const plain = rows.map((marks) => marks.map((mark) => ({ ...mark, series: {} })));
      const caption = html("p", { class: "note" }, chart.caption);
      return [stacks(chart, plain, null, (mark) => mark.panel.label), caption];
    }
    const axisOf = ([mark]) => JSON.stringify(mark.panel.scale);
    return [...new Set(rows.map(axisOf))].map((name) => {
      const its = rows.filter((marks) => axisOf(marks) === name);
      return onOneAxis({ ...chart, ...its[0][0].panel.scale }, its);
    });
  }

  function onOneAxis(chart, rows) {
    const axis = scale([...rows.flat(), ...(chart.is_fraction ? [{ value: 100 }] : [])]);
    const row = (label) => (mark) => intervalRow(label(mark), mark, axis, true);
    const parts =
      chart.form === "intervals"
        ? facet("", rows.flat().map(row((mark) => mark.panel.label)))
        : rows.map((marks) => facet(marks[0].panel.label, marks.map(row((mark) => mark.category.label))));
    return facets(chart, axis, parts);
  }

  /** Show a mark's values while the pointer or the focus is on it. */
  function enableTips() {
    const tip = html("div", { id: "tip", hidden: true, "aria-hidden": "true" });
    document.body.append(tip);
    function show(event) {
      const mark = event.target.closest?.("[data-tip]");
      tip.hidden = !mark;
      if (!mark) return;
      tip.textContent = mark.dataset.tip;
      tip.style.left = 0;
      const { left, top, width } = mark.getBoundingClientRect();
      const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
      tip.style.left = `${Math.max(8, Math.min(room, left + (width - tip.offsetWidth) / 2))}px`;
      tip.style.top = `${scrollY + top - tip.offsetHeight - 6}px`;
    }
    const hide = () => (tip.hidden = true);
    for (const type of ["pointerover", "focusin"]) addEventListener(type, show);
    for (const type of ["focusout", "hashchange", "resize"]) addEventListener(type, hide);
    addEventListener("keydown", (event) => event.key === "Escape" && hide());
  }

  return { draw, profile, enableTips };
})();
