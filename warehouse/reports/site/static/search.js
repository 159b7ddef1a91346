// Finding text in what `--says` reads, and highlighting it.
"use strict";

const Search = (() => {
  const CONTEXT = 70; // characters on each side of a match
  const CHUNKS_AT_ONCE = 12;

  /** A pattern that finds the text as it is written, in any case. */
  const pattern = (text) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");

  function highlighted(text, wanted) {
    if (!wanted) return text;
    return text.split(pattern(wanted)).map((part, n) => (n % 2 ? Dom.html("mark", {}, part) : part));
  }

  /** What is searched of a trial, as [text, glimpse]. For a flight, those are its replies. */
  const searched = ({ texts, steps }) =>
    texts?.map((text) => [text]) ??
    steps.flatMap(({ glimpse, messages }) =>
      messages.filter(([kind]) => kind === "reply").map(([, text]) => [text, glimpse]),
    );

  /** The first match in an episode: its glimpse, and the passage around it. */
  function firstMatch(chunk, episode, wanted) {
    for (const [text, glimpse] of searched(chunk.episodes[episode.id])) {
      const found = wanted.exec(text);
      if (!found) continue;
      const start = Math.max(0, found.index - CONTEXT);
      const end = found.index + found[0].length + CONTEXT;
      const passage = `${start ? "…" : ""}${text.slice(start, end)}${text[end] ? "…" : ""}`;
      return { glimpse, passage };
    }
    return null;
  }

  /**
   * Map each of these episodes that has the text to its first match. Only their files load.
   * `goesOn` is told the share that has loaded, and ends the search by returning false.
   */
  async function matches(episodes, text, goesOn = () => true) {
    const numbers = [...new Set(episodes.map((episode) => episode.chunk))];
    const chunks = new Map();
    while (chunks.size < numbers.length) {
      if (!goesOn(chunks.size / numbers.length)) return new Map();
      const batch = numbers.slice(chunks.size, chunks.size + CHUNKS_AT_ONCE);
      await Promise.all(batch.map(async (n) => chunks.set(n, await Data.chunk(n))));
    }
    const wanted = pattern(text);
    const found = episodes.map((each) => [each, firstMatch(chunks.get(each.chunk), each, wanted)]);
    return new Map(found.filter(([, match]) => match));
  }

  /** The first of these episodes that has the text, and its match. No later file loads. */
  async function first(episodes, text, goesOn) {
    const wanted = pattern(text);
    for (const episode of episodes) {
      if (!goesOn()) break;
      const match = firstMatch(await Data.chunk(episode.chunk), episode, wanted);
      if (match) return { episode, match };
    }
    return {};
  }

  return { pattern, highlighted, matches, first };
})();
