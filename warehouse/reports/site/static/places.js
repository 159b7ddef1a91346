// Where the reader was at each step of the history, which also outlasts a reload.
"use strict";

const Places = (() => {
  const KEY = "flysearch-wh-places";
  const MOST_STORED = 100;
  const places = new Map(); // by step: the scroll position, the open folds and the link followed
  let shownStep = null;

  const folds = () => [...document.querySelectorAll("main:not([hidden]) details")];

  function remember(link) {
    if (shownStep === null || history.state?.step !== shownStep) return;
    const place = { top: scrollY, open: folds().map((fold) => fold.open), ...(link && { link }) };
    places.set(shownStep, { ...places.get(shownStep), ...place });
  }

  /** The link itself, or the one that stands for it if its view has been drawn anew. */
  function again(link) {
    if (!link || link.isConnected) return link;
    const href = link.getAttribute("href");
    const links = [...document.querySelectorAll("main:not([hidden]) a")];
    return links.find((each) => each.getAttribute("href") === href);
  }

  /** Go to where the reader left this step of the history. Returns false if the step is new. */
  function restore() {
    const place = places.get(history.state?.step);
    if (!place) return false;
    folds().forEach((fold, n) => (fold.open = place.open[n] ?? fold.open));
    again(place.link)?.focus({ preventScroll: true });
    scrollTo(0, place.top);
    return true;
  }

  /** Scrolling counts as the reader's only between `enter` and `leave`. */
  function enter() {
    shownStep = history.state?.step ?? `${performance.timeOrigin} ${places.size}`;
    history.replaceState({ ...history.state, step: shownStep }, "");
    remember();
  }

  const leave = () => (shownStep = null);

  /** Some browsers give file:// pages no storage. A reload then starts at the top. */
  function withStorage(use) {
    try {
      use(sessionStorage);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  }

  withStorage((storage) => {
    for (const [step, place] of JSON.parse(storage.getItem(KEY)) ?? []) places.set(step, place);
  });
  addEventListener("pagehide", () => {
    remember();
    const stored = [...places].slice(-MOST_STORED).map(([step, { top, open }]) => [step, { top, open }]);
    withStorage((storage) => storage.setItem(KEY, JSON.stringify(stored)));
  });
  document.addEventListener("click", (event) => remember(event.target.closest("a[href]")), true);
  document.addEventListener("toggle", () => remember(), true);
  addEventListener("scroll", () => remember(), { passive: true });
  history.scrollRestoration = "manual";

  return { restore, enter, leave };
})();
