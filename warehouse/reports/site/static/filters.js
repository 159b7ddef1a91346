// The controls above the list of episodes. They stay in the page while the list changes, so that
// a menu keeps its focus and whatever was typed into it.
"use strict";

const Filters = (() => {
  const { html, menu } = Dom;
  const TYPING_PAUSE_MS = 300;

  const narrow = (changes) => Route.change({ ...changes, page: null, at: null });

  function options(index, { key, values, has_gaps }, wanted) {
    const named = key === "outcome" ? { ...index.outcomes, failure: "Any failure" } : {};
    const first = key === "outcome" ? ["failure"] : [];
    const all = new Set([...first, ...values, ...(has_gaps ? [Query.NONE] : []), ...wanted]);
    return [...all].map((value) => [value, Object.hasOwn(named, value) ? named[value] : value]);
  }

  /** A menu for each value that the filter has, and a button that adds one more. */
  function labelFilter(index, column) {
    const { key, label } = column;
    const menus = html("div", { class: "menus" });
    const chosen = () => [...menus.children].map((select) => select.value).filter(Boolean);
    const blank = key === "source" ? "Default" : "All";

    function add(wanted, value) {
      const isFirst = !menus.children.length;
      const attributes = {
        name: key,
        "aria-label": isFirst ? label : `Or ${label.toLowerCase()}`,
        change: () => narrow({ [key]: chosen() }),
      };
      const all = [["", isFirst ? blank : "or …"], ...options(index, column, wanted)];
      menus.append(menu(attributes, all, value));
      return menus.lastChild;
    }

    const title = `Add another ${label.toLowerCase()}`;
    const click = () => add([], "").focus();
    const more = html("button", { class: "more", title, "aria-label": title, click }, "+ or");
    const element = html("div", { class: "choice" }, html("span", {}, label), more, menus);

    function sync(query) {
      const wanted = Query.values(query, key);
      if (!menus.children.length || JSON.stringify(wanted) !== JSON.stringify(chosen())) {
        menus.replaceChildren();
        for (const value of wanted.length ? wanted : [""]) add(wanted, value);
      }
      more.hidden = !wanted.length;
      element.classList.toggle("set", wanted.length > 0);
    }

    return { element, sync };
  }

  function rangeFilter({ key, label }) {
    const change = () => {
      const limits = fields.map((field) => field.value);
      narrow({ [key]: limits.some(Boolean) ? limits.join("..") : null });
    };
    const fields = ["from", "to"].map((end) => {
      const names = { name: `${key}-${end}`, placeholder: end, "aria-label": `${label} ${end}` };
      return html("input", { type: "number", step: "any", ...names, change });
    });
    const limits = html("div", { class: "limits" }, fields);
    const element = html("div", { class: "choice" }, html("span", {}, label), limits);

    function sync(query) {
      Query.range(query.get(key) ?? "").forEach((limit, n) => {
        fields[n].value = Number.isNaN(Number(limit)) ? "" : limit;
      });
      element.classList.toggle("set", Boolean(query.get(key)));
    }

    return { element, sync };
  }

  function searchBox(index) {
    const sources = index.column.get("source").values;
    const isOfFlights = sources.every((source) => index.sources[source].has_paths);
    const prompt = isOfFlights ? "Search the replies" : "Search the texts";
    let timer;
    let sent = null;
    const send = () => {
      clearTimeout(timer);
      if (element.isConnected) narrow({ says: (sent = element.value) });
    };
    const element = html("input", {
      type: "search",
      name: "says",
      placeholder: prompt,
      "aria-label": prompt,
      input: () => {
        clearTimeout(timer);
        timer = setTimeout(send, TYPING_PAUSE_MS);
      },
      keydown: (event) => event.key === "Enter" && send(),
    });

    function sync(query) {
      const says = query.get("says") ?? "";
      if (says !== sent) element.value = sent = says; // otherwise the reader may be typing on
    }

    return { element, sync };
  }

  function columnChooser(index) {
    const optional = index.columns.filter((column) => column.group);
    const change = () =>
      Route.change({ show: boxes.filter((box) => box.checked).map((box) => box.value) });
    const boxes = optional.map(({ key }) => html("input", { type: "checkbox", value: key, change }));
    const groups = [...new Set(optional.map((column) => column.group))].map((group) =>
      html(
        "fieldset",
        {},
        html("legend", {}, group),
        optional.map((each, n) => each.group === group && html("label", {}, boxes[n], each.label)),
      ),
    );
    const element = html(
      "details",
      { class: "columns" },
      html("summary", {}, "More columns and filters"),
      html("div", {}, groups),
    );
    const sync = (query) =>
      boxes.forEach((box) => (box.checked = query.getAll("show").includes(box.value)));
    return { element, sync };
  }

  /** For a phone, where the list has no column heads to sort by. */
  function sortMenu(index) {
    const choices = index.columns
      .filter((column) => column.is_shown || column.group)
      .filter((column) => column.is_present)
      .map(({ key, label }) => ({ key, label: key === "episode" ? "Name" : label }))
      .flatMap(({ key, label }) => [
        [key, `↑ ${label}`],
        [`-${key}`, `↓ ${label}`],
      ]);
    const select = menu({ name: "sort", change: () => narrow({ sort: select.value }) }, choices);
    const sync = (query) => (select.value = query.get("sort") ?? "run");
    return { element: html("label", { class: "choice sort" }, "Sort by", select), sync };
  }

  /** The controls, and `sync(query)`, which makes them show an address. */
  function panel(index) {
    const fixed = [searchBox(index), columnChooser(index), sortMenu(index)];
    const [search, chooser, sort] = fixed.map((control) => control.element);
    const filters = new Map();
    const grid = html("div", { class: "filters" }, sort);

    function sync(query) {
      for (const column of index.columns.filter((each) => each.label)) {
        const { key } = column;
        const isWanted =
          column.is_filter || Boolean(query.get(key)) || query.getAll("show").includes(key);
        if (isWanted && !filters.has(key)) {
          filters.set(key, column.values ? labelFilter(index, column) : rangeFilter(column));
          sort.before(filters.get(key).element);
        }
        const filter = filters.get(key);
        if (!filter) continue;
        filter.sync(query);
        filter.element.hidden = !isWanted && !filter.element.contains(document.activeElement);
      }
      fixed.forEach((control) => control.sync(query));
    }

    return { element: html("div", { role: "search" }, search, grid, chooser), sync };
  }

  return { panel };
})();
