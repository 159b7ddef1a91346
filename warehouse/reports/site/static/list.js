// The list of episodes: filters, sorting and pages.
"use strict";

const List = (() => {
  const { html, choice, count, number } = Dom;
  const PAGE_ROWS = 50;
  const FILTERS = {
    model: "Model",
    run: "Run",
    suite: "Suite",
    environment: "Environment",
    class: "Class",
    height: "Height (m)",
    outcome: "Outcome",
  };
  // These are offered only where they tell episodes apart.
  const RARE_FILTERS = { agent: "Agent", version: "Version", kind: "Kind", frames: "Frames" };
  const COLUMNS = {
    run: "Run",
    episode: "Episode",
    model: "Model",
    suite: "Suite",
    class: "Class",
    height: "Height (m)",
    outcome: "Outcome",
    glimpses: "Glimpses",
    distance: "Distance (m)",
  };
  const NUMERIC = ["episode", "glimpses", "distance"];

  /** The episodes that a query asks for, in its order. */
  function select(index, query) {
    const keys = Object.keys({ ...FILTERS, ...RARE_FILTERS }).filter((key) => query[key]);
    const chosen = index.episodes.filter((each) => keys.every((key) => each[key] === query[key]));
    const { key, sign } = sorting(query);
    const names = index.order[key] ?? [];
    const ranks = new Map(names.map((name, rank) => [name, rank]));
    const rank = (episode) => ranks.get(episode[key]) ?? episode[key];
    return chosen.sort(
      (a, b) => (a[key] === null) - (b[key] === null) || sign * (rank(a) - rank(b)),
    );
  }

  function sorting({ sort = "" }) {
    const key = sort.replace(/^-/, "");
    return { key: Object.hasOwn(COLUMNS, key) ? key : "run", sign: sort[0] === "-" ? -1 : 1 };
  }

  function outcome(index, episode) {
    const label = index.outcomes[episode.outcome];
    return html("span", { class: "outcome", "data-outcome": episode.outcome }, label);
  }

  function filters(index, query) {
    const known = (key) => [...new Set([...index.order[key], query[key]])].filter(Boolean);
    const rare = Object.entries(RARE_FILTERS).filter(([key]) => known(key).length > 1);
    const choices = [...Object.entries(FILTERS), ...rare].map(([key, label]) => {
      const values = known(key);
      const text = (value) => (key === "outcome" && index.outcomes[value]) || value;
      const options = [["", "All"], ...values.map((value) => [value, text(value)])];
      return choice(label, key, options, query[key] ?? "", (value) =>
        Route.go("episodes", { ...query, [key]: value, page: null }),
      );
    });
    return html("div", { class: "filters" }, choices);
  }

  function header(query) {
    const { key, sign } = sorting(query);
    const cells = Object.entries(COLUMNS).map(([column, label]) => {
      const sort = column === key && sign > 0 ? `-${column}` : column;
      const href = Route.link("episodes", { ...query, sort, page: null });
      const order = column === key && (sign > 0 ? "ascending" : "descending");
      return html(
        "th",
        { scope: "col", "aria-sort": order, class: NUMERIC.includes(column) && "number" },
        html("a", { href, name: `sort-${column}` }, label),
      );
    });
    return html("thead", {}, html("tr", {}, cells));
  }

  function row(index, query, episode) {
    const href = Route.link("episode", { id: episode.id, ...query, page: null });
    const special = {
      run: html("a", { href }, episode.run),
      episode: episode.number,
      suite: `${episode.suite} ${episode.environment}`,
      outcome: outcome(index, episode),
      distance: episode.distance?.toFixed(1),
    };
    const cells = Object.keys(COLUMNS).map((column) =>
      html(
        "td",
        { "data-column": column, class: NUMERIC.includes(column) && "number" },
        special[column] ?? episode[column],
      ),
    );
    const click = (event) => event.target.closest("a") || (location.hash = href);
    return html("tr", { click }, cells);
  }

  function pager(query, page, pages) {
    const turn = (name, text, to) => {
      const href = to >= 1 && to <= pages && Route.link("episodes", { ...query, page: to });
      return html("a", { class: "button", rel: name, href }, text);
    };
    return html(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      turn("prev", "Previous", page - 1),
      `Page ${number(page)} of ${number(pages)}`,
      turn("next", "Next", page + 1),
    );
  }

  function tally(chosen) {
    const having = (name) => chosen.filter((episode) => episode.outcome === name).length;
    const unscored = having("unscored");
    const scored = count(chosen.length - unscored, "episode");
    const rest = unscored ? `, and ${number(unscored)} unscored` : "";
    return `${scored}, ${number(having("success"))} successful${rest}`;
  }

  function view(index, query) {
    const chosen = select(index, query);
    const pages = Math.ceil(chosen.length / PAGE_ROWS);
    const page = Math.max(1, Math.min(pages, parseInt(query.page) || 1));
    const rows = chosen
      .slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
      .map((episode) => row(index, query, episode));
    const table = html("table", { class: "episodes" }, header(query), html("tbody", {}, rows));
    const element = html(
      "div",
      {},
      html("h1", {}, "Episodes"),
      filters(index, query),
      html(
        "p",
        { class: "tally" },
        html("span", { role: "status" }, tally(chosen)),
        chosen.length < index.episodes.length && html("a", { href: "#episodes" }, "Clear filters"),
      ),
      rows.length
        ? html("div", { class: "card scroll" }, table)
        : Dom.message("No episode matches", "Set one of the filters back to All."),
      pages > 1 && pager(query, page, pages),
      html(
        "p",
        { class: "note" },
        "Height is the start altitude. Distance is from the last position to the target.",
      ),
    );
    return { title: "Episodes", element };
  }

  const pageOf = (position) => (position < PAGE_ROWS ? null : Math.floor(position / PAGE_ROWS) + 1);

  return { view, select, outcome, pageOf };
})();
