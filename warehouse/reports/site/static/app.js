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
  const places = new Map(); // by step of the history: its scroll position and the link followed
  const started = Overview.start();
  let [keys, latest, shownStep] = [{}, 0, null];

  async function build(view, query, isCurrent) {
    if (view !== "model" && !Data.hasEpisodes) {
      const back = Dom.html("a", { href: "#overview" }, "See the overview");
      return { title: "Episodes", element: Dom.message("This report holds no episodes", back) };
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

  function remember(link) {
    if (shownStep === null || history.state?.step !== shownStep) return;
    places.set(shownStep, { ...places.get(shownStep), top: scrollY, ...(link && { link }) });
  }

  /** The link itself, or the one that stands for it if its view has been drawn anew. */
  function again(link, main) {
    if (!link || link.isConnected) return link;
    const href = link.getAttribute("href");
    return [...main.querySelectorAll("a")].find((each) => each.getAttribute("href") === href);
  }

  async function show() {
    const { view, query } = Route.current();
    const request = ++latest;
    const isCurrent = () => request === latest;
    const focused = document.activeElement;
    shownStep = null;
    const page = VIEWS.has(view) ? await build(view, query, isCurrent) : await started;
    if (!isCurrent()) return; // the reader has moved on meanwhile

    const isNewView = !page || page.element.parentElement !== browser;
    overview.hidden = Boolean(page);
    browser.hidden = !page;
    if (isNewView) browser.replaceChildren(page?.element ?? "");
    keys = page?.keys ?? {};
    document.title = page ? `${page.title} · ${reportTitle}` : reportTitle;
    const tab = page ? `#${view.replace(/^episode$/, "episodes")}` : "#overview";
    for (const each of document.querySelectorAll(".tabs a")) {
      each.setAttribute("aria-current", each.hash === tab);
    }

    const place = places.get(history.state?.step);
    const section = !page && view !== "overview" && document.getElementById(view);
    if (place) {
      again(place.link, page ? browser : overview)?.focus({ preventScroll: true });
      scrollTo(0, place.top);
    } else if (page?.target) {
      page.target.focus({ preventScroll: true });
      page.target.scrollIntoView({ block: "center" });
    } else if (section) section.scrollIntoView();
    else if (isNewView || page.startsAtTop) scrollTo(0, 0);
    if (!focused.isConnected && focused.id) document.getElementById(focused.id)?.focus();

    shownStep = history.state?.step ?? `${performance.timeOrigin} ${request}`;
    history.replaceState({ step: shownStep }, "");
    remember();
  }

  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    if (!action || isModified || event.target.closest("select")) return;
    event.preventDefault();
    action();
  });
  document.addEventListener("click", (event) => remember(event.target.closest("a[href]")), true);
  contents.addEventListener("click", () => contents.togglePopover(false));
  addEventListener("scroll", () => remember(), { passive: true });
  addEventListener("hashchange", show);
  history.scrollRestoration = "manual";
  Charts.enableTips();
  show();
})();
