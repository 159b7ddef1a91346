// The view of one episode, or of two side by side, with its controls and keys.
"use strict";

const Episode = (() => {
  const { html } = Dom;
  const LETTERS = ["A", "B"];
  const SLIDER_FROM = 25; // glimpses

  /** What happened at a glimpse, as [event, the flight's letter, words]. */
  function eventsAt(glimpse, flights, says) {
    return flights.flatMap((flight, n) => {
      const messages = flight.steps.find((step) => step.glimpse === glimpse)?.messages ?? [];
      const isMatch = ([kind, text]) => says && kind === "reply" && Search.pattern(says).test(text);
      const kinds = messages.map((message) => (isMatch(message) ? "match" : message[0]));
      const whose = flights.length > 1 ? ` of ${LETTERS[n]}, ${flight.model}` : "";
      return ["collision", "correction", "match"]
        .filter((kind) => kinds.includes(kind))
        .map((kind) => [kind, whose && LETTERS[n], kind + whose]);
    });
  }

  /** A button for each glimpse, marked where a move was corrected or hit something. */
  function stepButton(glimpse, flights, says, goTo) {
    const events = eventsAt(glimpse, flights, says);
    const title = [`Glimpse ${glimpse}`, ...events.map(([, , words]) => words)].join("; ");
    const marks = events.map(([kind, letter]) =>
      html("i", { "data-event": kind, "data-letter": letter }),
    );
    const kinds = events.map(([kind]) => kind).join(" ");
    const attributes = { class: kinds, title, "aria-label": title, click: () => goTo(glimpse) };
    return html("button", attributes, glimpse, html("span", { class: "marks" }, marks));
  }

  /** The row of glimpses, and `show(glimpse)`, which marks one and brings it into sight. */
  function stepper(glimpses, flights, says, goTo, keys) {
    const buttons = glimpses.map((glimpse) => stepButton(glimpse, flights, says, goTo));
    const strip = html("div", { class: "steps" }, buttons);
    const slider = html("input", {
      type: "range",
      max: glimpses.length - 1,
      "aria-label": "Glimpse",
      hidden: glimpses.length < SLIDER_FROM,
      input: () => goTo(glimpses[slider.value]),
    });
    const element = html(
      "nav",
      { class: "stepper", "aria-label": "Glimpses", hidden: !glimpses.length },
      html("button", { "aria-label": "Previous glimpse", click: keys.arrowleft }, "←"),
      html("button", { "aria-label": "Next glimpse", click: keys.arrowright }, "→"),
      strip,
      slider,
    );

    function centre() {
      const button = buttons[slider.value];
      if (!button) return;
      strip.scrollLeft = button.offsetLeft - (strip.clientWidth - button.offsetWidth) / 2;
    }

    function show(glimpse) {
      slider.value = glimpses.indexOf(glimpse);
      buttons.forEach((button, n) => button.setAttribute("aria-current", glimpses[n] === glimpse));
      centre();
    }

    new ResizeObserver(centre).observe(strip);
    return { element, show };
  }

  const isSameTask = (a, b) => a.scenario !== null && a.scenario === b.scenario;

  function rivalMenu(index, episode, rival) {
    const others = index.episodes.filter((each) => each !== episode && isSameTask(each, episode));
    if (!others.length) return html("span", { class: "note" }, "No other attempt to compare with");
    const options = others.map((each) => [
      each.id,
      `${each.model}: ${index.outcomes[each.outcome].toLowerCase()} (${each.id})`,
    ]);
    const change = (event) => Route.change({ with: event.target.value });
    const select = Dom.menu({ name: "with", change }, [["", "None"], ...options], rival?.id);
    return html("label", { class: "choice" }, "Compare with", select);
  }

  /** The address of the list that the reader came from, at this episode's row. */
  function listLink(contents, episode, query) {
    const closed = { id: null, with: null, glimpse: null, zoom: null, at: episode.id };
    const isListed = query.has("source") || contents.main_sources.includes(episode.source);
    const isFiltered = [...query.keys()].some((key) => !(key in closed));
    return Route.link("episodes", query, closed, isListed || isFiltered ? {} : { source: episode.source });
  }

  /** The address of the episode before (-1) or after (1) this one in that list, if there is one. */
  async function neighbourLink(id, query, step, isCurrent) {
    const index = await Data.index();
    const own = index.episodes.find((each) => each.id === id);
    const { episode, match } = await Query.neighbour(index, query, own, step, isCurrent);
    return episode && List.linkTo(index, query, episode, match);
  }

  function shortcuts(says, noun) {
    const keys = (names, action) =>
      html("span", { class: "keys" }, names.map((name) => html("kbd", {}, name)), action);
    return html(
      "p",
      { class: "shortcuts" },
      keys(["←", "→"], "glimpse"),
      keys(["Home", "End"], "first, last"),
      keys(["P", "N"], noun),
      keys(["Esc"], "list"),
      ["collision", "correction"].map((kind) => html("span", { class: `key ${kind}` }, kind)),
      says ? html("span", { class: "key match" }, "has the text searched for") : null,
    );
  }

  const absence = (id) => `${id} was removed, or the report's filters leave it out. `;

  /** The flight to show beside this one, or else a note that says why there is none. */
  async function rivalOf(episode, id, { trial, task }) {
    if (!id) return {};
    const rival = await Data.details(id);
    if (!rival) return { note: absence(id) };
    if (rival.id === episode.id) return { note: `This ${trial} cannot be compared with itself.` };
    if (isSameTask(rival, episode)) return { rival };
    const link = html("a", { href: Route.link("episode", { id: rival.id }) }, rival.id);
    return { note: [link, ` is of another ${task}, so it is not shown beside this one.`] };
  }

  /** The flights with their row of glimpses, the keys that step through them, and any note. */
  function stage(contents, flights, query, noun) {
    const says = query.get("says");
    const numbers = flights.flatMap((flight) => flight.steps.map((step) => step.glimpse));
    const glimpses = [...new Set(numbers)].sort((a, b) => a - b);
    const asked = query.get("glimpse");
    const found = glimpses.find((glimpse) => String(glimpse) === asked);
    let now = found ?? glimpses[0];
    const note =
      Boolean(asked) &&
      found === undefined &&
      Dom.notice(
        `There is no glimpse ${asked}.`,
        glimpses.length > 0 && ` They go from ${now} to ${glimpses.at(-1)}, and this is the first.`,
      );

    function goTo(glimpse) {
      if (glimpse === undefined) return;
      now = glimpse;
      parts.forEach((part) => part.show(now));
      if (note) note.remove();
      Route.amend({ glimpse });
    }

    function zoom() {
      Route.amend({ zoom: both.classList.toggle("zoomed") ? "1" : null });
      both.querySelector(".frame").scrollIntoView({ block: "nearest" });
    }

    const keys = {
      arrowleft: () => goTo(glimpses[glimpses.indexOf(now) - 1]),
      arrowright: () => goTo(glimpses[glimpses.indexOf(now) + 1]),
      home: () => goTo(glimpses[0]),
      end: () => goTo(glimpses.at(-1)),
    };
    const isPair = flights.length > 1;
    const panels = flights.map((flight, n) =>
      Flight.panel(contents, flight, flights, { letter: isPair && LETTERS[n], says, goTo, zoom }),
    );
    const steps = stepper(glimpses, flights, says, goTo, keys);
    const parts = [steps, ...panels];
    parts.forEach((part) => part.show(now));
    const articles = panels.map((panel) => panel.element);
    const both = html("div", { class: isPair ? "flights pair" : "flights" }, articles);
    both.classList.toggle("zoomed", query.has("zoom"));
    return { keys, elements: [note, steps.element, both, glimpses.length > 0 && shortcuts(says, noun)] };
  }

  async function view() {
    const contents = await Data.contents();
    const button = (text, rel) => html("a", { class: "button", rel }, text);
    const buttons = {
      list: button("‹ List"),
      previous: button("Previous", "prev"),
      next: button("Next", "next"),
    };
    const rivals = html("div", { class: "rivals" });
    const label = { class: "toolbar", "aria-label": "The list" };
    const toolbar = html("nav", label, Object.values(buttons), rivals);
    const body = html("div");
    let shown = null;

    function point(button, href) {
      if (href) button.href = href;
      else button.removeAttribute("href");
      button.setAttribute("aria-disabled", !href);
    }

    /** The menu keeps its focus while the episode stays the same. */
    async function offerRivals({ id }, rival, isCurrent) {
      const select = rivals.querySelector("select");
      if (select) return void (select.value = rival?.id ?? "");
      const index = await Data.index();
      const episode = index.episodes.find((each) => each.id === id);
      if (isCurrent()) rivals.replaceChildren(rivalMenu(index, episode, rival));
    }

    /** The episode shows at once. Its rivals and its neighbours follow when the index has loaded. */
    async function update(query, isCurrent) {
      const episode = await Data.details(query.get("id") ?? "");
      const words = Data.words(contents, episode ? [episode.source] : contents.main_sources);
      const { rival, note } = episode ? await rivalOf(episode, query.get("with"), words) : {};
      if (!isCurrent()) return {};
      toolbar.hidden = !episode;
      if (!episode) {
        const all = html("a", { href: "#episodes" }, `See all ${words.trial}s`);
        const why = query.get("id") ? absence(query.get("id")) : "";
        Dom.replace(body, Dom.message(`This ${words.trial} is not in the report`, why, all));
        return { title: `No such ${words.trial}` };
      }

      const startsAtTop = shown !== episode.id;
      shown = episode.id;
      if (startsAtTop) rivals.replaceChildren();
      const flights = [episode, rival].filter(Boolean);
      const title = flights.map((flight) => flight.id).join(" and ");
      const { keys, elements } = stage(contents, flights, query, words.trial);
      Dom.replace(body, html("h1", { class: "unseen" }, title), note && Dom.notice(note), elements);

      const explain = (error) => void (isCurrent() && Dom.replace(rivals, Dom.notice(error.message)));
      offerRivals(episode, rival, isCurrent).catch(explain);
      const links = {
        list: listLink(contents, episode, query),
        previous: neighbourLink(episode.id, query, -1, isCurrent).catch(explain),
        next: neighbourLink(episode.id, query, 1, isCurrent).catch(explain),
      };
      const whenKnown = async (name, use) => {
        const href = await links[name];
        if (isCurrent()) use(href);
      };
      for (const [name, element] of Object.entries(buttons)) {
        point(element, null);
        whenKnown(name, (href) => point(element, href));
      }
      const follow = (name) => () => whenKnown(name, (href) => href && (location.hash = href));
      const moves = { p: follow("previous"), n: follow("next"), escape: follow("list") };
      return { title, startsAtTop, keys: { ...(episode.steps.length && keys), ...moves } };
    }

    return { element: html("div", {}, toolbar, body), update };
  }

  return { view };
})();
