// Data that is loaded on demand. A file:// page cannot fetch, so each data file is a script that
// calls Data.receive.
"use strict";

const Data = (() => {
  const { edition, hasEpisodes } = document.documentElement.dataset;
  const requests = new Map();
  const received = new Map();
  let catalogue = null;

  /** Every address names the report's edition, so that no cache answers with an earlier file. */
  const url = (path) => `${path}?v=${edition}`;

  function load(name) {
    if (!requests.has(name)) {
      const request = new Promise((resolve, reject) => {
        const script = Dom.html("script", { src: url(`${name}.js`), load: done, error: done });
        function done() {
          script.remove();
          if (received.get(name)?.edition === edition) return resolve(received.get(name));
          requests.delete(name);
          const cause = received.has(name)
            ? "A newer report has replaced this one. Reload the page."
            : `${name}.js cannot be read. Reload the page, or copy the report's whole folder.`;
          reject(new Error(cause));
        }
        document.head.append(script);
      });
      requests.set(name, request);
    }
    return requests.get(name);
  }

  /** The columns, the words of each source, and what else holds for the whole report. */
  const contents = () => load("data/contents");

  /** Turn the columns of `PackedRows`, in packing.py, into an object for each row. */
  function unpack({ length, cells, labels }, columns) {
    const keys = [...columns.map(({ key }) => key), "number", "id"];
    const blank = Object.fromEntries(keys.map((key) => [key, null]));
    const episodes = Array.from({ length }, () => ({ ...blank }));
    for (const [key, text] of Object.entries(cells)) {
      let row = 0;
      for (const run of text.split(",")) {
        const [cell, count = 1] = run.split("*");
        const value = cell === "" ? null : (labels[key]?.[cell] ?? Number(cell));
        for (const end = row + Number(count); row < end; row++) episodes[row][key] = value;
      }
    }
    for (const episode of episodes) {
      episode.number = episode.name_in_run;
      episode.id = `${episode.run}${episode.separator}${episode.number}`;
    }
    return episodes;
  }

  /** A column of labels gains `values`, which are its labels in order. */
  function catalogueOf(common, { rows, orders }) {
    const columns = common.columns.map((column) => {
      const values = (orders[column.key] ?? []).map((place) => rows.labels[column.key][place]);
      return column.digits === null ? { ...column, values } : column;
    });
    const column = new Map(columns.map((each) => [each.key, each]));
    return { ...common, columns, column, episodes: unpack(rows, columns) };
  }

  /** The contents, with every episode's labels and verdict. */
  async function index() {
    const loaded = await Promise.all([contents(), load("data/index")]);
    return (catalogue ??= catalogueOf(...loaded));
  }

  /** The words for trials of these sources. Where theirs differ, the common ones are used. */
  function words(common, sources) {
    const own = [...new Set(sources)].map((source) => common.sources[source]);
    const isShared = own.length && own.every(({ trial }) => trial === own[0].trial);
    const { trial, task } = isShared ? own[0] : common.sources[""];
    return { trial, task, title: trial[0].toUpperCase() + trial.slice(1) };
  }

  /** A run gains its parent folder's name when a namesake is ingested; older links still hold. */
  function find({ episodes }, id) {
    const endsInRun = (episode) => id?.length > episode.number.length + 1;
    return (
      episodes.find((episode) => episode.id === id) ??
      episodes.find((episode) => episode.id.endsWith(`/${id}`) && endsInRun(episode))
    );
  }

  const chunk = (number) => load(`data/episodes-${number}`);

  /** The checksum by which episodes.py puts an address into a file of the directory. */
  function adler32(text) {
    let [low, high] = [1, 0];
    for (const byte of new TextEncoder().encode(text)) {
      low = (low + byte) % 65521;
      high = (high + low) % 65521;
    }
    return high * 65536 + low;
  }

  /** An episode with all that its view shows, if there is one. An exact address needs no index. */
  async function details(id) {
    const { columns, directory_files } = await contents();
    const { chunks } = await load(`data/directory-${adler32(id) % directory_files}`);
    const number = chunks.find(([address]) => address === id)?.[1];
    if (number === undefined) {
      const renamed = find(await index(), id);
      return renamed && renamed.id !== id ? details(renamed.id) : undefined;
    }
    const { rows, episodes, prompts } = await chunk(number);
    const row = unpack(rows, columns).find((each) => each.id === id);
    return { ...row, ...episodes[id], prompt: prompts[episodes[id].prompt] };
  }

  const receive = (name, data) => received.set(name, data);

  return {
    hasEpisodes: hasEpisodes !== undefined,
    ...{ url, load, receive, contents, index, words, chunk, details },
  };
})();
