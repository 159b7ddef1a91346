// The view of one episode, or of two side by side, with its controls and keys.
"use strict";

const Episode = (() => {
  const { html } = Dom;

  /** A button for each glimpse, marked where a move was corrected or hit something. */
  function stepButtons(flights, goTo) {
    const longest = flights.reduce((a, b) => (b.steps.length > a.steps.length ? b : a));
    return longest.steps.map(({ glimpse }, n) => {
      const kinds = flights.flatMap((each) => each.steps[n]?.messages ?? []).map(([kind]) => kind);
      const events = ["collision", "correction"].filter((kind) => kinds.includes(kind));
      const title = [`Glimpse ${glimpse}`, ...events].join(", ");
      const attributes = { class: events.join(" "), title, "aria-label": title };
      return html("button", { ...attributes, click: () => goTo(n) }, glimpse);
    });
  }

  function rivals(index, episode, other) {
    const others = index.episodes.filter(
      (each) => each !== episode && each.scenario !== null && each.scenario === episode.scenario,
    );
    if (!others.length) return html("span", { class: "note" }, "No other flight of this scenario");
    const options = others.map((each) => [
      each.id,
      `${each.model}: ${index.outcomes[each.outcome].toLowerCase()} (${each.id})`,
    ]);
    return Dom.choice("Compare with", "with", [["", "None"], ...options], other?.id ?? "", (id) =>
      Route.go("episode", { ...Route.current().query, with: id }),
    );
  }

  /** Links to the list that the reader came from, and to this episode's neighbours in it. */
  function neighbours(index, episode, query) {
    const filters = { ...query, id: null, with: null, glimpse: null };
    const chosen = List.select(index, query);
    const position = chosen.indexOf(episode);
    const to = (each) => each && Route.link("episode", { ...filters, id: each.id });
    return {
      list: Route.link("episodes", { ...filters, page: List.pageOf(position) }),
      previous: to(chosen[position - 1]),
      next: to(chosen[position + 1]),
    };
  }

  function shortcuts() {
    const keys = (names, action) =>
      html("span", {}, names.map((name) => html("kbd", {}, name)), action);
    return html(
      "p",
      { class: "shortcuts" },
      keys(["←", "→"], "glimpse"),
      keys(["Home", "End"], "first, last"),
      keys(["P", "N"], "episode"),
      keys(["Esc"], "list"),
      html("span", { class: "key collision" }, "collision"),
      html("span", { class: "key correction" }, "correction"),
    );
  }

  function absent(id) {
    const element = Dom.message(
      "This episode is not in the report",
      `${id} was removed, or the report's filters leave it out. `,
      html("a", { href: "#episodes" }, "See all episodes"),
    );
    return { title: "No such episode", element };
  }

  async function view(index, query) {
    const ids = [query.id ?? "", ...(query.with ? [query.with] : [])];
    const episodes = ids.map((id) => Data.find(index, id));
    if (episodes.includes(undefined)) return absent(ids[episodes.indexOf(undefined)]);
    const flights = await Promise.all(episodes.map(Data.flight));
    const flown = flights.filter((flight) => flight.steps.length);
    const panels = flights.map((flight) => Flight.panel(index, flight, flown, goTo));
    const buttons = stepButtons(flights, goTo);
    const links = neighbours(index, episodes[0], query);
    let at = 0;

    function show(wanted) {
      at = Math.max(0, Math.min(buttons.length - 1, wanted));
      buttons.forEach((button, n) => button.setAttribute("aria-current", n === at));
      panels.forEach((panel) => panel.show(at));
    }

    function goTo(wanted) {
      const before = at;
      show(wanted);
      if (at === before) return;
      buttons[at].scrollIntoView({ block: "nearest", inline: "nearest" });
      Route.amend({ glimpse: buttons[at].textContent });
    }

    const follow = (href) => () => href && (location.hash = href);
    const keys = {
      arrowleft: () => goTo(at - 1),
      arrowright: () => goTo(at + 1),
      home: () => goTo(0),
      end: () => goTo(Infinity),
      p: follow(links.previous),
      n: follow(links.next),
      escape: follow(links.list),
    };
    const element = html(
      "div",
      {},
      html(
        "nav",
        { class: "toolbar", "aria-label": "Episodes" },
        html("a", { class: "button", href: links.list }, "‹ List"),
        html("a", { class: "button", rel: "prev", href: links.previous }, "Previous"),
        html("a", { class: "button", rel: "next", href: links.next }, "Next"),
        rivals(index, ...episodes),
      ),
      buttons.length > 0 &&
        html(
          "nav",
          { class: "stepper", "aria-label": "Glimpses" },
          html("button", { "aria-label": "Previous glimpse", click: keys.arrowleft }, "←"),
          html("button", { "aria-label": "Next glimpse", click: keys.arrowright }, "→"),
          html("span", { class: "note" }, "Glimpse"),
          html("div", { class: "steps" }, buttons),
        ),
      html("div", { class: "flights" }, panels.map((panel) => panel.element)),
      shortcuts(),
    );
    show(buttons.findIndex((button) => button.textContent === query.glimpse));
    return { title: episodes.map((episode) => episode.id).join(" and "), element, keys };
  }

  return { view };
})();
