// Light or dark: the system's choice until the reader makes one. Runs before the first paint.
"use strict";

(() => {
  const KEY = "flysearch-wh-theme";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = null;
  try {
    chosen = localStorage.getItem(KEY);
  } catch {
    // Some browsers give file:// pages no storage.
  }

  function apply() {
    root.dataset.theme = chosen ?? (system.matches ? "dark" : "light");
  }

  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    chosen = root.dataset.theme === "dark" ? "light" : "dark";
    apply();
    try {
      localStorage.setItem(KEY, chosen);
    } catch {
      // The choice then lasts until the page is closed.
    }
  });
})();
