// The address holds the whole view, as in #episode?id=RUN/5&glimpse=2, so any view can be shared.
"use strict";

const Route = (() => {
  /** The view's name, and its query as URLSearchParams. A key can have several values. */
  function current() {
    const [view, ...query] = location.hash.slice(1).split("?");
    return { view, query: new URLSearchParams(query.join("?")) };
  }

  /** The address of a view. Each of `changes` sets keys to a value, to a list, or to nothing. */
  function link(view, query, ...changes) {
    const changed = new URLSearchParams(query);
    for (const [key, values] of changes.flatMap(Object.entries)) {
      changed.delete(key);
      for (const value of [values].flat()) {
        if (value != null && value !== "") changed.append(key, value);
      }
    }
    const text = changed.toString().replaceAll("%2F", "/");
    return `#${view}${text && "?"}${text}`;
  }

  /** Go to the current view with some keys changed. */
  function change(changes) {
    const { view, query } = current();
    location.hash = link(view, query, changes);
  }

  /** Change the address without drawing anew, and without a step in the history. */
  function amend(changes) {
    const { view, query } = current();
    history.replaceState(history.state, "", link(view || "overview", query, changes));
  }

  return { current, link, change, amend };
})();
