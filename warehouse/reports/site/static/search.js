// Finding text in the replies, and highlighting it.
"use strict";

const Search = (() => {
  const CONTEXT = 70; // characters on each side of a match
  const CHUNKS_AT_ONCE = 24;

  /** A pattern that finds the text as it is written, in any case. */
  const pattern = (text) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");

  function highlighted(text, wanted) {
    if (!wanted) return text;
    return text.split(pattern(wanted)).map((part, n) => (n % 2 ? Dom.html("mark", {}, part) : part));
  }

  /** The first reply that matches: its glimpse, and the passage around the match. */
  function firstMatch(steps, wanted) {
    for (const { glimpse, messages } of steps) {
      for (const [kind, text] of messages) {
        const found = kind === "reply" && wanted.exec(text);
        if (!found) continue;
        const start = Math.max(0, found.index - CONTEXT);
        const end = found.index + found[0].length + CONTEXT;
        const passage = `${start ? "…" : ""}${text.slice(start, end)}${text[end] ? "…" : ""}`;
        return { glimpse, passage };
      }
    }
    return null;
  }

  /** Map each of these episodes that has the text to its first match. Only their files load. */
  async function matches(episodes, text) {
    const numbers = [...new Set(episodes.map((episode) => episode.chunk))];
    const chunks = new Map();
    while (numbers.length) {
      const batch = numbers.splice(0, CHUNKS_AT_ONCE);
      await Promise.all(batch.map(async (n) => chunks.set(n, await Data.chunk(n))));
    }
    const wanted = pattern(text);
    const found = episodes.map((episode) => [
      episode,
      firstMatch(chunks.get(episode.chunk).episodes[episode.id].steps, wanted),
    ]);
    return new Map(found.filter(([, match]) => match));
  }

  return { pattern, highlighted, matches };
})();
