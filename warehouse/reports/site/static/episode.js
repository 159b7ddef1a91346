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

  function rivalMenu(index, episode) {
    const others = index.episodes.filter((each) => each !== episode && isSameTask(each, episode));
    if (!others.length) return html("span", { class: "note" }, "No other attempt to compare with");
    const options = others.map((each) => [
      each.id,
      `${each.model}: ${index.outcomes[each.outcome].toLowerCase()} (${each.id})`,
    ]);
    const change = (event) => Route.change({ with: event.target.value });
    const select = Dom.menu({ name: "with", change }, [["", "None"], ...options]);
    return html("label", { class: "choice" }, "Compare with", select);
  }

  /** Links to the list that the reader came from, and to this episode's neighbours in it. */
  async function neighbours(index, episode, query) {
    const { episodes, matches } = await Query.select(index, query);
    const position = episodes.indexOf(episode);
    const to = (each) => each && List.linkTo(index, query, each, matches?.get(each));
    const closed = { id: null, with: null, glimpse: null, at: episode.id };
    if (position < 0 && !index.main_sources.includes(episode.source)) closed.source = episode.source;
    return {
      list: Route.link("episodes", query, closed),
      previous: position >= 0 && to(episodes[position - 1]),
      next: position >= 0 && to(episodes[position + 1]),
    };
  }

  function shortcuts(says) {
    const keys = (names, action) =>
      html("span", { class: "keys" }, names.map((name) => html("kbd", {}, name)), action);
    return html(
      "p",
      { class: "shortcuts" },
      keys(["←", "→"], "glimpse"),
      keys(["Home", "End"], "first, last"),
      keys(["P", "N"], "episode"),
      keys(["Esc"], "list"),
      ["collision", "correction"].map((kind) => html("span", { class: `key ${kind}` }, kind)),
      says ? html("span", { class: "key match" }, "has the text searched for") : null,
    );
  }

  const absence = (id) => `${id} was removed, or the report's filters leave it out. `;

  /** The flight to show beside this one, or else a note that says why there is none. */
  function rivalOf(index, episode, id) {
    if (!id) return {};
    const rival = Data.find(index, id);
    if (!rival) return { note: absence(id) };
    if (rival === episode) return { note: "An episode cannot be compared with itself." };
    if (isSameTask(rival, episode)) return { rival };
    const link = html("a", { href: Route.link("episode", { id: rival.id }) }, rival.id);
    return { note: [link, " is of another scenario, so it is not shown beside this one."] };
  }

  /** The flights with their row of glimpses, the keys that step through them, and any note. */
  function stage(index, flights, query) {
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

    const keys = {
      arrowleft: () => goTo(glimpses[glimpses.indexOf(now) - 1]),
      arrowright: () => goTo(glimpses[glimpses.indexOf(now) + 1]),
      home: () => goTo(glimpses[0]),
      end: () => goTo(glimpses.at(-1)),
    };
    const isPair = flights.length > 1;
    const panels = flights.map((flight, n) =>
      Flight.panel(index, flight, flights, { letter: isPair && LETTERS[n], says, goTo }),
    );
    const steps = stepper(glimpses, flights, says, goTo, keys);
    const parts = [steps, ...panels];
    parts.forEach((part) => part.show(now));
    const articles = panels.map((panel) => panel.element);
    const both = html("div", { class: isPair ? "flights pair" : "flights" }, articles);
    return { keys, elements: [note, steps.element, both, glimpses.length > 0 && shortcuts(says)] };
  }

  async function view() {
    const index = await Data.index();
    const button = (text, rel) => html("a", { class: "button", rel }, text);
    const buttons = {
      list: button("‹ List"),
      previous: button("Previous", "prev"),
      next: button("Next", "next"),
    };
    const rivals = html("div", { class: "rivals" });
    const label = { class: "toolbar", "aria-label": "Episodes" };
    const toolbar = html("nav", label, Object.values(buttons), rivals);
    const body = html("div");
    let shown = null;

    async function update(query, isCurrent) {
      const episode = Data.find(index, query.get("id") ?? "");
      toolbar.hidden = !episode;
      if (!episode) {
        const all = html("a", { href: "#episodes" }, "See all episodes");
        const why = query.get("id") ? absence(query.get("id")) : "";
        Dom.replace(body, Dom.message("This episode is not in the report", why, all));
        return { title: "No such episode" };
      }
      const { rival, note } = rivalOf(index, episode, query.get("with"));
      const flights = await Promise.all([episode, rival].filter(Boolean).map(Data.details));
      const links = await neighbours(index, episode, query);
      if (!isCurrent()) return {};

      for (const [name, element] of Object.entries(buttons)) {
        if (links[name]) element.href = links[name];
        else element.removeAttribute("href");
        element.setAttribute("aria-disabled", !links[name]);
      }
      const startsAtTop = shown !== episode;
      if (startsAtTop) rivals.replaceChildren(rivalMenu(index, (shown = episode)));
      const select = rivals.querySelector("select");
      if (select) select.value = rival?.id ?? "";

      const title = flights.map((flight) => flight.id).join(" and ");
      const { keys, elements } = stage(index, flights, query);
      Dom.replace(body, html("h1", { class: "unseen" }, title), note && Dom.notice(note), elements);
      const follow = (href) => () => href && (location.hash = href);
      const moves = { p: follow(links.previous), n: follow(links.next), escape: follow(links.list) };
      return { title, startsAtTop, keys: { ...keys, ...moves } };
    }

    return { element: html("div", {}, toolbar, body), update };
  }

  return { view };
})();
