// Building elements. A string always becomes a text node, so text from logs is never markup.
"use strict";

const Dom = (() => {
  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (value !== false && value != null) element.setAttribute(name, value);
    }
    element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
    return element;
  }

  const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);

  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

  const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

  /** A labelled drop-down list. `options` are [value, text] pairs. */
  function choice(label, name, options, selected, change) {
    const items = options.map(([value, text]) =>
      html("option", { value, selected: value === selected }, text),
    );
    const select = html("select", { name, change: () => change(select.value) }, items);
    return html("label", { class: selected ? "choice set" : "choice" }, label, select);
  }

  const message = (title, ...text) =>
    html("div", { class: "empty", role: "status" }, html("h2", {}, title), html("p", {}, text));

  return { html, svg, number, count, choice, message };
})();
