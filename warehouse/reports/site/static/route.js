// The address holds the whole view, as in #episode?id=RUN/5&glimpse=2, so any view can be shared.
"use strict";

const Route = (() => {
  function current() {
    const [view, ...query] = location.hash.slice(1).split("?");
    return { view, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
  }

  function link(view, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
    const text = new URLSearchParams(given).toString().replaceAll("%2F", "/");
    return `#${view}${text && "?"}${text}`;
  }

  function go(view, query) {
    location.hash = link(view, query);
  }

  /** Change the address without drawing anew, and without a step in the history. */
  function amend(changes) {
    const { view, query } = current();
    history.replaceState(null, "", link(view, { ...query, ...changes }));
  }

  return { current, link, go, amend };
})();
