// The view of one model: its rates, where it fails, and how it compares with each other model.
"use strict";

const Model = (() => {
  const { html, number } = Dom;
  const MOST_WEAK_TASKS = 200;

  const linkTo = (entry) => Route.link("model", { name: entry.name });

  const section = (title, lead, ...content) =>
    content[0] &&
    html("section", {}, html("h2", {}, title), html("p", { class: "lead" }, lead), content);

  const card = (content) => content && html("div", { class: "card chart" }, content);

  const figure = (sort, text, href) =>
    html("td", { class: "number", "data-sort": sort ?? "" }, href ? html("a", { href }, text) : text);

  /** A table whose first `words` columns hold words, and the rest numbers. */
  function table(name, headings, words, rows) {
    if (!rows.length) return null;
    const heads = headings.map((text, n) => html("th", { scope: "col", class: n >= words && "number" }, text));
    const parts = [html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows)];
    const element = html("table", { "aria-label": name, "data-name": name.toLowerCase() }, parts);
    const block = html("div", { class: "card block" }, html("div", { class: "scroll rows", tabindex: 0 }, element));
    Tables.enhance(element)();
    return block;
  }

  const isIn = (cell, trial) => trial.suite === cell.suite && trial.environment === cell.environment;

  /** Count the tasks that both rows attempted in a cell, and those on which each did better. */
  function headToHead(index, entry, rival, cell) {
    const counts = { n: 0, own: 0, theirs: 0 };
    for (const [task, own] of Query.attempts(index).get(entry.name) ?? []) {
      const theirs = Query.attempts(index).get(rival.name)?.get(task);
      if (!theirs || !isIn(cell, own[0])) continue;
      counts.n += 1;
      counts.own += Query.share(own) > Query.share(theirs);
      counts.theirs += Query.share(own) < Query.share(theirs);
    }
    return counts;
  }

  function comparisonRow(index, entry, rival, cell, test) {
    const isUnpaired = test && !test.counts;
    const counts = index && !isUnpaired ? headToHead(index, entry, rival, cell) : test?.counts;
    if (!test && !counts?.n) return null;
    const count = (value, ...filters) => {
      const href = index && value > 0 && Route.link("episodes", "", ...filters, cell.filter);
      return figure(value, value == null ? "" : number(value), href);
    };
    const both = [entry.name, rival.name];
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, html("a", { href: linkTo(rival) }, rival.name)),
      html("td", {}, cell.title),
      html("td", { "data-verdict": test?.verdict }, test?.verdict ?? "not tested"),
      figure(test?.difference, test?.points),
      count(counts?.own, entry.filter, { ahead_of: rival.name }),
      count(counts?.theirs, rival.filter, { ahead_of: entry.name }),
      isUnpaired ? figure(null, "unpaired") : count(counts?.n, { entry: both, shared_with: both }),
    );
  }

  function comparisons(index, data, entry) {
    const key = (...parts) => JSON.stringify(parts);
    const tests = new Map((data.tests[entry.name] ?? []).map((t) => [key(t.cell, t.rival), t]));
    const rivals = data.entries.filter((each) => each !== entry);
    const rows = data.cells.flatMap((cell) =>
      rivals.map((rival) => comparisonRow(index, entry, rival, cell, tests.get(key(cell.title, rival.name)))),
    );
    const headings = ["Against", "Suite", "This model is", `Difference${data.is_fraction ? " (points)" : ""}`];
    const counts = data.is_success ? ["Only this model", "Only the other"] : ["This is better", "The other is"];
    headings.push(...counts, `Shared ${data.task}s`);
    return table("Comparisons", headings, 3, rows.filter(Boolean));
  }

  /** The named tasks on which the entry is furthest below the mean of the others. */
  function weakTasks(index, data, entry) {
    const attempts = Query.attempts(index);
    const rivals = data.entries.filter((each) => each !== entry).map((each) => attempts.get(each.name));
    const tasks = [...(attempts.get(entry.name) ?? [])].map(([task, own]) => {
      const theirs = rivals.map((its) => its?.get(task)).filter(Boolean).map(Query.share);
      const mean = theirs.reduce((sum, share) => sum + share, 0) / theirs.length;
      return { trial: own[0], share: Query.share(own), mean, others: theirs.length };
    });
    const plain = (share) => (data.is_amount ? String(-share.toPrecision(3) + 0) : share.toFixed(2));
    const rows = tasks
      .filter(({ trial, share, mean }) => trial.task != null && share < mean)
      .sort((a, b) => b.mean - b.share - (a.mean - a.share))
      .slice(0, MOST_WEAK_TASKS)
      .map(({ trial, share, mean, others }) => {
        const cell = data.cells.find((each) => isIn(each, trial));
        const shown = (its) => ((cell ?? data).is_fraction ? `${(100 * its).toFixed(0)}%` : plain(its));
        const link = (...filters) => Route.link("episodes", "", ...filters, cell?.filter ?? {}, { task: trial.task });
        const name = html("th", { scope: "row" }, html("a", { href: link() }, trial.task));
        const figures = [figure(share, shown(share), link(entry.filter)), figure(mean, shown(mean))];
        return html("tr", {}, name, html("td", {}, cell?.title), figures, figure(others, number(others)));
      });
    const task = data.task[0].toUpperCase() + data.task.slice(1);
    return table("Failures", [task, "Suite", "This model", "The others", "Other models"], 2, rows);
  }

  function page(index, data, entry) {
    const chart = (name) => card(data.charts[name] && Charts.profile(data.charts[name], entry.index));
    const endings = section("Where it fails", `How its ${data.trial}s ended.`, chart("failures"));
    const weak = () =>
      section(
        "Where it fails",
        `The ${data.task}s on which it is furthest behind the mean of the other models.`,
        weakTasks(index, data, entry) ?? Dom.notice(`It is behind the others on no ${data.task}.`),
      );
    return [
      section(data.measure, `Its result in each suite, with the interval as a line. ${data.criterion}`, chart("rates")),
      endings || (index && data.entries.length > 1 && weak()),
      section("Funnel", "How far its flights came.", chart("funnel")),
      section(
        "Against the other models",
        (data.is_success
          ? `Choose a count to see the ${data.task}s that only one of the two solved. ` +
            `Where a ${data.task} was repeated, it counts for the one that solved it more often. `
          : `Choose a count to see the ${data.task}s on which one of the two did better. `) +
          "Verdicts allow for the number of tests, and intervals do not. " +
          data.limit,
        comparisons(index, data, entry),
      ),
      section("By class", "Its result for each kind of target.", chart("class")),
      section("By height", "Its result by start altitude, in metres.", chart("height")),
    ];
  }

  /** Links for a name that is no entry here: to its model's entries, and to other leaderboards. */
  function offersFor(data, name) {
    const entries = data.entries.filter((each) => each.model === name).map((each) => [linkTo(each), each.name]);
    const boards = Object.entries(data.elsewhere ?? {}).flatMap(([source, names]) => {
      const [, filter] = names.find(([each]) => each === name) ?? [];
      if (!filter) return [];
      const board = [`#leaderboard_${source}`, `${name} on the leaderboard of ${source}`];
      return Data.hasEpisodes ? [board, [Route.link("episodes", "", filter), `Its trials from ${source}`]] : [board];
    });
    return [...entries, ...boards].map(([href, text]) => html("li", {}, html("a", { href }, text)));
  }

  async function view() {
    const data = await Overview.data();
    const index = Data.hasEpisodes ? await Data.index() : null;
    const options = data.entries.map((entry) => [entry.name, entry.name]);
    const change = () => Route.change({ name: select.value });
    const select = Dom.menu({ name: "name", change }, options);
    const [heading, body] = [html("h1"), html("div")];
    const all = html("a", { class: "button", hidden: !index }, `Its ${data.trial}s`);
    const chooser = html("label", { class: "choice" }, "Model", select);
    const element = html("div", {}, html("div", { class: "toolbar" }, heading, all, chooser), body);

    async function update(query) {
      const name = query.get("name") ?? data.entries[0]?.name;
      const entry = data.entries.find((each) => each.name === name);
      select.value = name;
      const offers = entry ? [] : offersFor(data, name);
      heading.textContent = entry || offers.length ? name : "No such model";
      all.hidden = !index || !entry;
      all.href = Route.link("episodes", "", entry?.filter ?? {});
      const missing = () => Dom.notice(`${name ?? "A model"} is not on this report's leaderboard.`);
      Dom.replace(body, entry ? page(index, data, entry) : offers.length ? card(html("ul", {}, offers)) : missing());
      return { title: heading.textContent, startsAtTop: true };
    }

    return { element, update };
  }

  return { view };
})();
