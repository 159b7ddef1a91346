// Building elements. A string always becomes a text node, so text from logs is never markup.
"use strict";

const Dom = (() => {
  const present = (children) =>
    children.flat(Infinity).filter((child) => child !== false && child != null);

  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (value !== false && value != null) element.setAttribute(name, value);
    }
    for (const child of present(children)) element.append(child);
    return element;
  }

  const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);

  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  function replace(parent, ...children) {
    parent.replaceChildren();
    fill(parent, {}, children);
  }

  const formatter = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
  const number = (value) => formatter.format(value + 0); // adding 0 turns -0 into 0
  const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

  /** A native drop-down list. `options` are [value, text] pairs. */
  function menu(attributes, options, selected) {
    const items = options.map(([value, text]) =>
      html("option", { value, selected: value === selected }, text),
    );
    return html("select", attributes, items);
  }

  const message = (title, ...text) =>
    html("div", { class: "empty", role: "status" }, html("h1", {}, title), html("p", {}, text));

  const notice = (...text) => html("p", { class: "notice", role: "note" }, text);

  /** A line through points given in percent of the surrounding SVG, whatever its shape. */
  const trail = (kind, points) =>
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", class: "stretched" },
      svg("polyline", { class: kind, points: points.join(" ") }),
    );

  /** An SVG element whose coordinates are in percent, so that it fits any width at one type size. */
  function placed(tag, kind, coordinates, ...children) {
    const percent = Object.entries(coordinates).map(([name, value]) => [name, `${value}%`]);
    return svg(tag, { class: kind, ...Object.fromEntries(percent) }, children);
  }

  /** Round numbers between two limits: at least `about` of them, and at most 2.5 times as many. */
  function ticks(from, to, about) {
    const most = (to - from) / about;
    const power = 10 ** Math.floor(Math.log10(most));
    const step = power * [5, 2, 1].find((factor) => factor * power <= most * 1.001);
    const first = Math.ceil(from / step);
    const length = Math.floor(to / step + 1e-9) - first + 1;
    return Array.from({ length }, (_, n) => (first + n) * step);
  }

  return { html, svg, replace, number, count, menu, message, notice, trail, placed, ticks };
})();
