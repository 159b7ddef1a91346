// Which episodes an address asks for, and in which order.
"use strict";

const Query = (() => {
  const NONE = "(none)"; // stands for a missing value, as of an episode without some note

  const RIVAL_KEYS = ["ahead_of", "shared_with"];
  const VIEW_KEYS = ["sort", "page", "at", "show"]; // these choose no episodes
  const OTHER_KEYS = [...RIVAL_KEYS, ...VIEW_KEYS, "their_suite", "says"];

  const values = (query, key) => query.getAll(key).filter(Boolean);

  /** The limits of a range such as 10..50, 10.. or ..50. A single number is both limits. */
  function range(text) {
    const [low, high = low] = text.split("..");
    return [low, high];
  }

  function isRange(text) {
    const limits = text.split("..");
    return limits.length <= 2 && limits.every((limit) => !Number.isNaN(Number(limit)));
  }

  /** The values that an address gives a column, less the text that is no range of numbers. */
  const wantedOf = (query, { key, values: labels }) =>
    values(query, key).filter((value) => labels || value === NONE || isRange(value));

  /** The test that an episode has one value of a filter. */
  function valueTest({ key, values: labels, blank }, value) {
    if (value === NONE) return (episode) => episode[key] === null || episode[key] === blank;
    if (key === "outcome" && value === "failure") {
      return ({ outcome }) => !["success", "rated", "unscored"].includes(outcome);
    }
    if (labels) return (episode) => episode[key] === value;
    const [low, high] = range(value).map((limit) => (limit === "" ? NaN : Number(limit)));
    return (episode) => episode[key] !== null && !(episode[key] < low || episode[key] > high);
  }

  /** For each filter of an address, a test for each of its values. */
  const filterTests = (index, query) =>
    index.columns
      .map((column) => wantedOf(query, column).map((value) => valueTest(column, value)))
      .filter((tests) => tests.length);

  /** Sentences on what an address names that this report does not have. */
  function unknowns(index, query, noun) {
    const keys = [...new Set(query.keys())];
    const lacking = (key, isKnown) => values(query, key).filter((value) => !isKnown(value));
    const isColumn = (key) => index.column.get(key)?.label;
    const columns = [
      ...lacking("show", isColumn),
      ...lacking("sort", (key) => isColumn(key.replace(/^-/, ""))),
    ];
    const ofColumn = ({ key, label, values: labels }) =>
      labels
        ? lacking(key, (value) => [NONE, key === "outcome" && "failure"].includes(value) || labels.includes(value))
            .map((value) => `No ${noun} of this report has “${value}” under ${label ?? key}.`)
        : lacking(key, (value) => value === NONE || isRange(value))
            .map((value) => `${key}=${value} is ignored, since it is no range such as 10..50.`);
    return [
      ...keys
        .filter((key) => !index.column.has(key) && !OTHER_KEYS.includes(key))
        .map((key) => `This report has no filter “${key}”, so the list ignores it.`),
      ...columns.map((key) => `This report has no column “${key}”.`),
      ...index.columns.flatMap(ofColumn),
      ...RIVAL_KEYS.flatMap((key) =>
        lacking(key, (name) => index.column.get("entry").values.includes(name)),
      ).map((name) => `${name} is not on this report's leaderboard.`),
    ];
  }

  const taskKey = (episode, suite = episode.suite) => `${episode.scenario} ${suite}`;

  const isCounted = (index, episode) =>
    episode.retried !== "yes" &&
    (index.is_amount ? episode.credit != null : episode.outcome !== "unscored" || index.do_unscored_fail);

  /** By leaderboard row and then by task and suite, the episodes that count towards a rate. */
  function attempts(index) {
    if (index.attempts) return index.attempts;
    index.attempts = new Map();
    for (const episode of index.episodes) {
      if (!isCounted(index, episode)) continue;
      if (!index.attempts.has(episode.entry)) index.attempts.set(episode.entry, new Map());
      const tasks = index.attempts.get(episode.entry);
      if (!tasks.has(taskKey(episode))) tasks.set(taskKey(episode), []);
      tasks.get(taskKey(episode)).push(episode);
    }
    return index.attempts;
  }

  /** The attempts of a leaderboard row at this episode's task, or undefined if it made none. */
  const attemptsAt = (index, entry, episode, suite) =>
    attempts(index).get(entry)?.get(taskKey(episode, suite));

  /** Higher is better, so the credit of an amount is its negative. */
  const credit = (episode) => episode.credit ?? Number(episode.outcome === "success");
  const share = (tries) => tries.reduce((sum, each) => sum + credit(each), 0) / tries.length;

  /** The tests that set an episode against another model's attempts at the same task. */
  function rivalTests(index, query) {
    const suite = query.get("their_suite") || undefined;
    const isShared = (rival) => (episode) =>
      isCounted(index, episode) && attemptsAt(index, rival, episode, suite);
    const isAhead = (rival) => (episode) => {
      const [own, theirs] = [episode.entry, rival].map((entry) => attemptsAt(index, entry, episode));
      return own?.includes(episode) && theirs && share(own) > share(theirs);
    };
    return [...values(query, "shared_with").map(isShared), ...values(query, "ahead_of").map(isAhead)];
  }

  function sorting(index, query) {
    const sort = query.get("sort") ?? "";
    const column = index.column.get(sort.replace(/^-/, "")) ?? index.column.get("run");
    return { column, sign: sort[0] === "-" ? -1 : 1 };
  }

  function sorted(index, query, episodes) {
    const { column, sign } = sorting(index, query);
    const { key } = column;
    const places = new Map(column.values?.map((name, place) => [name, place]));
    const rank = (episode) => places.get(episode[key]) ?? episode[key];
    return episodes.sort(
      (a, b) => (a[key] === null) - (b[key] === null) || sign * (rank(a) - rank(b)),
    );
  }

  /** The episodes of all sources that pass the filters, in order. The search is not applied. */
  function passing(index, query) {
    const filters = filterTests(index, query).map((its) => (each) => its.some((test) => test(each)));
    const tests = [...filters, ...rivalTests(index, query)];
    return sorted(index, query, index.episodes.filter((each) => tests.every((test) => test(each))));
  }

  /**
   * As on the leaderboard, the main sources stand alone. They do not if that would leave nothing,
   * or nothing of some value that the reader chose.
   */
  function ofDefaultSources(index, query, episodes) {
    const main = episodes.filter((episode) => index.main_sources.includes(episode.source));
    const isHidden = (test) => !main.some(test) && episodes.some(test);
    return main.length && !filterTests(index, query).flat().some(isHidden) ? main : episodes;
  }

  /** The chosen episodes in order, their matches, and those of other sources that fit as well. */
  async function select(index, query, goesOn) {
    const [candidates, says] = [passing(index, query), query.get("says")];
    const matches = says ? await Search.matches(candidates, says, goesOn) : null;
    const fitting = matches ? [...matches.keys()] : candidates;
    const episodes = ofDefaultSources(index, query, fitting);
    const isOther = (episode) => !index.main_sources.includes(episode.source);
    return { episodes, matches, others: episodes.length < fitting.length ? fitting.filter(isOther) : [] };
  }

  /** The episode before (-1) or after (1) this one in its list. A search goes only that far. */
  async function neighbour(index, query, episode, step, goesOn) {
    const [candidates, says] = [passing(index, query), query.get("says")];
    const usual = ofDefaultSources(index, query, candidates);
    const isMain = (each) => index.main_sources.includes(each.source);
    const listed = usual.includes(episode) ? usual : candidates.filter((each) => !isMain(each));
    const at = listed.indexOf(episode);
    if (at < 0) return {};
    const further = step > 0 ? listed.slice(at + 1) : listed.slice(0, at).reverse();
    return says ? Search.first(further, says, goesOn) : { episode: further[0] };
  }

  return {
    ...{ NONE, VIEW_KEYS, values, range, sorting, unknowns },
    ...{ select, neighbour, attempts, attemptsAt, isCounted, share },
  };
})();
