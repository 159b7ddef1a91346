// Shows the view that the address names, and on Back returns to the place that the reader left.
//
// A view is made once, and then `update(query, isCurrent)` makes it show each address. That gives
// its title, and may give its keys, an element to go to, and whether to start at the top.
"use strict";

(() => {
  const VIEWS = new Map([
    ["episodes", List.view],
    ["episode", Episode.view],
    ["model", Model.view],
  ]);
  const overview = document.getElementById("overview");
  const browser = document.getElementById("browser");
  const contents = document.getElementById("contents");
  const reportTitle = document.title;
  const made = new Map();
  const SLOW_MS = 300; // a view that takes longer than this to load says so
  const root = document.documentElement;
  let [keys, latest, shownView, showing] = [{}, 0, null, null];

  async function build(view, query, isCurrent) {
    if (view !== "model" && !Data.hasEpisodes) {
      const back = Dom.html("a", { href: "#overview" }, "See the overview");
      return { title: "No list", element: Dom.message("This report holds no single results", back) };
    }
    try {
      if (!made.has(view)) made.set(view, VIEWS.get(view)());
      const { element, update } = await made.get(view);
      return isCurrent() ? { element, ...(await update(query, isCurrent)) } : null;
    } catch (error) {
      made.delete(view);
      return { title: "Nothing to show", element: Dom.message("Nothing to show", error.message) };
    }
  }

  /** Show a view's element, or without one the overview. */
  function display(element) {
    root.removeAttribute("data-opening");
    overview.hidden = Boolean(element);
    browser.hidden = !element;
    if (element?.parentElement !== browser) browser.replaceChildren(element ?? "");
  }

  function displayWaiting() {
    shownView = null;
    display(Dom.html("p", { class: "empty", role: "status" }, "Loading…"));
  }

  async function show() {
    const { view, query } = Route.current();
    const request = ++latest;
    const isCurrent = () => request === latest;
    const focused = document.activeElement;
    Places.leave();
    let page = null;
    if (VIEWS.has(view)) {
      const timer = setTimeout(() => isCurrent() && view !== shownView && displayWaiting(), SLOW_MS);
      page = await build(view, query, isCurrent);
      clearTimeout(timer);
    } else await Overview.update(isCurrent);
    if (!isCurrent()) return; // the reader has moved on meanwhile

    const isNewView = !page || page.element.parentElement !== browser;
    display(page?.element);
    shownView = view;
    keys = page?.keys ?? {};
    document.title = page ? `${page.title} · ${reportTitle}` : reportTitle;
    const tab = page ? `#${view.replace(/^episode$/, "episodes")}` : "#overview";
    for (const each of document.querySelectorAll(".tabs a")) {
      each.setAttribute("aria-current", each.hash === tab);
    }

    const section = !page && view !== "overview" && document.getElementById(view);
    if (!Places.restore()) {
      if (page?.target) {
        page.target.focus({ preventScroll: true });
        page.target.scrollIntoView({ block: "center" });
      } else if (section) section.scrollIntoView();
      else if (isNewView || page.startsAtTop) scrollTo(0, 0);
    }
    if (!focused.isConnected && focused.id) document.getElementById(focused.id)?.focus();
    Places.enter();
  }

  document.addEventListener("keydown", async (event) => {
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(keys, key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.target.closest("select")?.blur(); // Firefox would change its choice all the same
    await showing; // the key is meant for the view that is on its way
    keys[key]?.();
  });
  contents.addEventListener("click", () => contents.togglePopover(false));
  addEventListener("hashchange", () => (showing = show()));
  Charts.enableTips();
  showing = show();
})();
