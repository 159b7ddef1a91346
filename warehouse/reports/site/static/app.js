// Shows the view that the address names: the overview, the list or an episode.
"use strict";

(() => {
  const VIEWS = new Map([
    ["episodes", List.view],
    ["episode", Episode.view],
  ]);
  const overview = document.getElementById("overview");
  const browser = document.getElementById("browser");
  const reportTitle = document.title;
  let keys = {};
  let latest = 0;

  async function build(view, query) {
    if (!("hasEpisodes" in browser.dataset)) {
      const back = Dom.html("a", { href: "#overview" }, "See the overview");
      return { title: "Episodes", element: Dom.message("This report holds no episodes", back) };
    }
    try {
      return await VIEWS.get(view)(await Data.index(), query);
    } catch (error) {
      return { title: "Episodes", element: Dom.message("Nothing to show", error.message) };
    }
  }

  async function show() {
    const { view, query } = Route.current();
    const isBrowsing = VIEWS.has(view);
    const request = ++latest;
    const page = isBrowsing ? await build(view, query) : null;
    if (request !== latest) return; // the reader has moved on meanwhile

    const focused = document.activeElement.getAttribute("name");
    overview.hidden = isBrowsing;
    browser.hidden = !isBrowsing;
    browser.replaceChildren(page?.element ?? "");
    keys = page?.keys ?? {};
    document.title = page ? `${page.title} · ${reportTitle}` : reportTitle;
    for (const tab of document.querySelectorAll(".tabs a")) {
      tab.setAttribute("aria-current", (tab.hash === "#episodes") === isBrowsing);
    }
    // A filter keeps the focus; in an episode the arrow keys are for the glimpses.
    const control = view === "episodes" && focused && document.getElementsByName(focused)[0];
    const section = view && view !== "overview" && !isBrowsing && document.getElementById(view);
    if (control) control.focus({ preventScroll: true });
    else if (section) section.scrollIntoView();
    else scrollTo(0, 0);
  }

  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    if (!action || isModified || event.target.closest("select")) return;
    event.preventDefault();
    action();
  });
  addEventListener("hashchange", show);
  show();
})();
