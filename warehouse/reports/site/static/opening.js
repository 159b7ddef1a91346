// Runs before the first paint, so that a link to another view does not show the overview first.
"use strict";

document.documentElement.toggleAttribute("data-opening", /^#(episodes?|model)(\?|$)/.test(location.hash));
