// The list of episodes, in pages, and as a CSV file.
"use strict";

const List = (() => {
  const { html, count, number } = Dom;
  const PAGE_ROWS = 50;
  // This rounds as every table does.
  const PERCENT = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven" });

  function outcome(index, episode) {
    const label = index.outcomes[episode.outcome];
    return html("span", { class: "outcome", "data-outcome": episode.outcome }, label);
  }

  /** The words for these episodes, or if there are none for those of the main sources. */
  const wordsFor = (index, episodes) =>
    Data.words(index, episodes.length ? episodes.map((each) => each.source) : index.main_sources);

  /** The name and the verdict, the columns that the address shows, sorts or limits, then the usual ones. */
  function columnsOf(index, query, episodes) {
    // A flight's task is a long number, and most other trials have theirs in their name.
    const hasOwnTask = ({ source, task, number }) =>
      !index.sources[source].has_paths && task !== null && !number.startsWith(task);
    const saysMore = ({ key, blank }) =>
      episodes.some(key === "task" ? hasOwnTask : (each) => ![null, blank].includes(each[key]));
    const usual = index.columns.filter((each) => each.is_shown && saysMore(each)).map(({ key }) => key);
    const sortKey = Query.sorting(index, query).column.key;
    const ranges = index.columns.filter(({ key, digits }) => digits !== null && query.get(key));
    const implied = [sortKey, ...ranges.map(({ key }) => key)].filter((key) => !usual.includes(key));
    const asked = [...query.getAll("show"), ...implied];
    return [...new Set(["run", "episode", "outcome", ...asked, ...usual])]
      .map((key) => index.column.get(key))
      .filter((column) => column?.label)
      .map((each) => (each.key === "episode" ? { ...each, label: wordsFor(index, episodes).title } : each));
  }

  /** How a column's cells are set: as numbers, or as text that may be long. */
  const kindOf = ({ key, values, group }) =>
    group === "Notes" || key === "task" ? "prose" : !values && key !== "episode" && "number";

  function header(index, query, columns) {
    const sorting = Query.sorting(index, query);
    const cells = columns.map((column) => {
      const { key, label } = column;
      const isSorted = key === sorting.column.key;
      const sort = isSorted && sorting.sign > 0 ? `-${key}` : key;
      const href = Route.link("episodes", query, { sort, page: null, at: null });
      const order = isSorted && (sorting.sign > 0 ? "ascending" : "descending");
      return html(
        "th",
        { scope: "col", "aria-sort": order, class: kindOf(column) },
        html("a", { href, id: `sort-${key}` }, label),
      );
    });
    return html("thead", {}, html("tr", {}, cells));
  }

  /** The address of an episode, opened at its match and beside the rival that the list is about. */
  function linkTo(index, query, episode, match) {
    const rival = Query.attemptsAt(index, query.get("ahead_of"), episode)?.[0];
    const opened = { id: episode.id, with: rival?.id, glimpse: match?.glimpse };
    return Route.link("episode", query, { page: null, at: null }, opened);
  }

  function row(index, query, columns, episode, match) {
    const href = linkTo(index, query, episode, match);
    const passage =
      match && html("p", { class: "passage" }, Search.highlighted(match.passage, query.get("says")));
    const special = {
      run: [html("a", { href, "data-episode": episode.id }, episode.run), passage],
      episode: episode.number,
      outcome: outcome(index, episode),
    };
    const cells = columns.map(({ key, label, values, digits }, n) =>
      html(
        "td",
        { "data-column": key, "data-label": label, class: kindOf(columns[n]) },
        special[key] ?? (values ? episode[key] : episode[key]?.toFixed(digits)),
      ),
    );
    const click = (event) => event.target.closest("a") || (location.hash = href);
    return html("tr", { click }, cells);
  }

  function pager(query, page, pages) {
    const turn = (rel, text, to) => {
      const href = to >= 1 && to <= pages && Route.link("episodes", query, { page: to, at: null });
      return html("a", { class: "button", rel, href, "aria-disabled": !href && "true" }, text);
    };
    return html(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      turn("prev", "Previous", page - 1),
      `Page ${number(page)} of ${number(pages)}`,
      turn("next", "Next", page + 1),
    );
  }

  /** The mean of the means of the groups that the first key makes, and so on down to the trials. */
  function meanOver(episodes, [key, ...rest]) {
    if (!key) return Query.share(episodes);
    const groups = new Map(episodes.map((each) => [each[key], []]));
    for (const each of episodes) groups.get(each[key]).push(each);
    return [...groups.values()].reduce((sum, its) => sum + meanOver(its, rest), 0) / groups.size;
  }

  const isByScore = (index, each) => !index.is_amount && each.credit != null && each.score != null;

  /** For one row of the leaderboard that goes by scores, their mean, and its figure there if that differs. */
  function meanScore(index, episodes) {
    const counted = episodes.filter((each) => Query.isCounted(index, each));
    const scored = counted.filter((each) => each.outcome !== "unscored");
    if (!scored.length || !scored.every((each) => isByScore(index, each) && each.entry === scored[0].entry)) return "";
    const isRated = scored.some((each) => each.outcome === "rated");
    if (isRated && (counted.length > scored.length || scored.some((each) => each.suite !== scored[0].suite))) return "";
    const text = (mean) => (isRated ? mean.toFixed(2) : `${PERCENT.format((100 * mean).toFixed(9))}%`);
    // As in a suite's total, a blank environment has no weight beside named ones.
    const isNamed = (each) => each.environment != null && each.environment !== "unknown";
    const divided = new Set(counted.filter(isNamed).map((each) => each.suite));
    const inTotals = counted.filter((each) => isNamed(each) || !divided.has(each.suite));
    const plain = text(Query.share(episodes.filter((each) => each.outcome !== "unscored")));
    const weighed = text(meanOver(inTotals, ["suite", "environment", "scenario"]));
    return `, mean score ${plain}${weighed === plain ? "" : ` (${weighed} as the leaderboard weighs them)`}`;
  }

  function tally(index, episodes) {
    const having = (name) => episodes.filter((episode) => episode.outcome === name).length;
    const unscored = having("unscored");
    const noun = wordsFor(index, episodes).trial;
    const rest = unscored ? `, and ${number(unscored)} unscored` : "";
    const scored = count(episodes.length - unscored, noun);
    const rated = having("rated");
    const isScore = (each) => each.outcome === "rated" || (isByScore(index, each) && each.credit === each.score);
    const scores = episodes.filter(isScore).length;
    const hasVerdicts = !scores || scores + unscored < episodes.length;
    const successful = hasVerdicts ? `, ${number(having("success"))} successful` : "";
    return `${scored}${successful}${rated ? `, ${number(rated)} rated` : ""}${meanScore(index, episodes)}${rest}`;
  }

  function rivalNotice(query, { task }) {
    const rivals = (key) => Query.values(query, key).join(" and ");
    const suite = query.get("their_suite") ? ` in ${query.get("their_suite")}` : "";
    return [
      rivals("ahead_of") &&
        Dom.notice(`Only the ${task}s on which this model did better than ${rivals("ahead_of")}.`),
      rivals("shared_with") &&
        Dom.notice(`Only the ${task}s that were attempted by ${rivals("shared_with")}${suite}.`),
    ].filter(Boolean);
  }

  /** If a model attempted a task more than once, say how many tasks the scored trials are of. */
  function taskCount(episodes, { task }) {
    const scored = episodes.filter((each) => each.outcome !== "unscored");
    const distinct = (key) => new Set(scored.map(key)).size;
    const hasRepeats = distinct((each) => `${each.scenario} ${each.suite} ${each.entry}`) < scored.length;
    return hasRepeats ? `${count(distinct((each) => each.scenario), task)}, with repeats` : "";
  }

  /** Say what the default leaves out, with a link to the same list of all sources. */
  function othersNotice(index, query, { others }) {
    if (!others.length) return null;
    const sources = [...new Set(others.map((each) => each.source))];
    const all = { source: [...index.main_sources, ...sources], page: null, at: null };
    return html(
      "p",
      { class: "note others" },
      `Not listed: ${count(others.length, wordsFor(index, others).trial)} from ${sources.join(" and ")}. `,
      html("a", { href: Route.link("episodes", query, all) }, "List all sources"),
    );
  }

  /** A spreadsheet would run text that starts like a formula, so such text gets an apostrophe. */
  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    const isFormula = /^[=+\-@\t\r]/.test(value) && Number.isNaN(Number(value));
    const text = isFormula ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  function download(columns, episodes, noun) {
    const keys = ["id", ...columns.map(({ key }) => (key === "episode" ? "number" : key))];
    const rows = episodes.map((each) => keys.map((key) => each[key]));
    const headings = ["name", ...columns.map((column) => column.heading)];
    const text = [headings, ...rows].map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
    html("a", { href, download: `${noun}s.csv` }).click();
  }

  /** The page that the address names, or else the one with the episode that the reader left. */
  function pageOf(query, episodes) {
    const left = episodes.findIndex((episode) => episode.id === query.get("at"));
    const wanted = parseInt(query.get("page")) || Math.floor(left / PAGE_ROWS) + 1;
    return Math.max(1, Math.min(Math.ceil(episodes.length / PAGE_ROWS), wanted));
  }

  function results(index, query, { episodes, matches }) {
    if (!episodes.length) {
      const { trial } = wordsFor(index, episodes);
      return html("p", { class: "empty" }, `No ${trial} matches. Set a filter back to All.`);
    }
    const columns = columnsOf(index, query, episodes);
    const [page, pages] = [pageOf(query, episodes), Math.ceil(episodes.length / PAGE_ROWS)];
    const rows = episodes
      .slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
      .map((episode) => row(index, query, columns, episode, matches?.get(episode)));
    const body = html("tbody", {}, rows);
    const table = html("table", { class: "episodes" }, header(index, query, columns), body);
    const meanings = columns.filter((each) => each.meaning);
    return [
      html("div", { class: "card scroll" }, table),
      pages > 1 && pager(query, page, pages),
      html("p", { class: "note" }, meanings.map((each) => `${each.label}: ${each.meaning} `)),
    ];
  }

  async function view() {
    const index = await Data.index();
    const filters = Filters.panel(index);
    const status = html("span", { role: "status" });
    const clear = html("a", { href: "#episodes" }, "Clear filters");
    const save = html("button", {}, "Download CSV");
    const [notices, body] = [html("div"), html("div")];
    const tasks = html("small");
    const summary = html("p", { class: "tally" }, status, tasks, clear, save);
    const heading = html("h1");
    const element = html("div", {}, heading, filters.element, notices, summary, body);

    async function update(query, isCurrent) {
      filters.sync(query);
      const chosen = await Query.select(index, query, (share) => {
        if (isCurrent()) status.textContent = `Searching… ${Math.round(100 * share)}%`;
        return isCurrent();
      });
      if (!isCurrent()) return {};
      const { episodes } = chosen;
      const words = wordsFor(index, episodes);
      heading.textContent = `${words.title}s`;
      status.textContent = tally(index, episodes);
      tasks.textContent = taskCount(episodes, words);
      clear.hidden = [...query.keys()].every((key) => Query.VIEW_KEYS.includes(key));
      save.hidden = !episodes.length;
      save.onclick = () => download(columnsOf(index, query, episodes), episodes, words.trial);
      Dom.replace(
        notices,
        Query.unknowns(index, query, words.trial).map((text) => Dom.notice(text)),
        rivalNotice(query, words),
        othersNotice(index, query, chosen),
      );
      Dom.replace(body, results(index, query, chosen));
      const links = [...body.querySelectorAll("[data-episode]")];
      const left = links.find((link) => link.dataset.episode === query.get("at"));
      return { title: heading.textContent, target: left, startsAtTop: query.has("page") };
    }

    return { element, update };
  }

  return { view, outcome, linkTo };
})();
