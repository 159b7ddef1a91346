// Episode data, loaded on demand. A file:// page cannot fetch, so each data file is a script
// that calls Data.receive.
"use strict";

const Data = (() => {
  const requests = new Map();
  const received = new Map();
  let catalogue = null;

  function load(name) {
    if (!requests.has(name)) {
      const request = new Promise((resolve, reject) => {
        const script = Dom.html("script", { src: `data/${name}.js`, load: done, error: done });
        function done() {
          script.remove();
          if (received.has(name)) return resolve(received.get(name));
          requests.delete(name);
          reject(new Error(`data/${name}.js cannot be read. Copy the report's whole folder.`));
        }
        document.head.append(script);
      });
      requests.set(name, request);
    }
    return requests.get(name);
  }

  /** Rows as objects. A column that is in `values` holds places in that list. */
  function unpack(index) {
    const episodes = index.rows.map((row) => {
      const episode = {};
      index.columns.forEach((column, n) => {
        episode[column] = index.values[column] ? index.values[column][row[n]] : row[n];
      });
      episode.number = `${episode.episode}${episode.repeat ? `_r${episode.repeat}` : ""}`;
      episode.id = `${episode.run}/${episode.number}`;
      return episode;
    });
    return { ...index, episodes };
  }

  /** Every episode's labels and verdict, in the order in which the runs were ingested. */
  async function index() {
    const packed = await load("index");
    return (catalogue ??= unpack(packed));
  }

  /** A run gains its parent folder's name when a namesake is ingested; older links still hold. */
  function find({ episodes }, id) {
    return (
      episodes.find((episode) => episode.id === id) ??
      episodes.find((episode) => episode.id.endsWith(`/${id}`))
    );
  }

  /** An episode with its glimpses, dialogue and prompt. */
  async function flight(episode) {
    const chunk = await load(`episodes-${episode.chunk}`);
    const details = chunk.episodes[episode.id];
    if (!details) throw new Error("The report was written anew while open. Reload the page.");
    return { ...episode, ...details, prompt: chunk.prompts[details.prompt] };
  }

  return { receive: (name, data) => received.set(name, data), index, find, flight };
})();
