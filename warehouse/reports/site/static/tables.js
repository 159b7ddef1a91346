// Sorting, filtering and unfolding the tables of the overview and of a model's view. All three are
// in the address, under the table's name.
"use strict";

const Tables = (() => {
  const { html, number } = Dom;
  const FIRST_ROWS = { board: 12, other: innerWidth > 640 ? 8 : 3 }; // of each group
  const MORE_ROWS = 200;
  const collator = new Intl.Collator("en", { numeric: true });

  /** Split rows into groups. A row of the class "group" heads the rows after it. */
  function grouped(rows) {
    const groups = [{ head: null, rows: [] }];
    for (const row of rows) {
      if (row.classList.contains("group")) groups.push({ head: row, rows: [] });
      else groups.at(-1).rows.push(row);
    }
    return groups;
  }

  /** Cells with a number in `data-sort` sort by it, others by their text, and empty ones last. */
  function sorted(rows, column, sign) {
    const keyed = rows.map((row) => {
      const { dataset, textContent } = row.cells[column];
      const key = dataset.sort ?? textContent.trim();
      return { row, key: key && "sort" in dataset ? Number(key) : key };
    });
    const order = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    keyed.sort((a, b) => (a.key === "") - (b.key === "") || sign * order(a.key, b.key));
    return keyed.map(({ row }) => row);
  }

  const textOf = (row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();

  /**
   * Return a function that makes the table show what the address asks for. `keep` changes the
   * address. The page holds the first rows of a long table, and `data-rest` names a file with all.
   */
  function enhance(table, keep = Route.amend) {
    const [body] = table.tBodies;
    const heads = [...table.querySelectorAll("thead th[scope=col]")];
    const labels = heads.map((head) => head.textContent);
    const total = Number(table.dataset.rows ?? body.rows.length);
    const firstRows = FIRST_ROWS[table.className || "other"];
    const key = (name) => `${name}.${table.dataset.name}`;
    let [groups, rest, drawn] = [grouped(body.rows), table.dataset.rest, null];

    /** `order` is the number of the sorted column, from 1, and is negative if it descends. */
    function asked() {
      const get = (name) => Route.current().query.get(key(name));
      const order = heads[Math.abs(get("order")) - 1] ? Number(get("order")) : 0;
      return { text: get("find") ?? "", order, limit: Number(get("rows")) || firstRows };
    }

    async function update() {
      const wanted = asked();
      try {
        if (rest && (wanted.text || wanted.order || wanted.limit > firstRows)) {
          const template = html("template");
          template.innerHTML = (await Data.load(rest)).rows; // escaped when the report was written
          [groups, rest] = [grouped(template.content.children), null];
        }
        if (drawn !== (drawn = JSON.stringify(asked()))) draw(asked());
      } catch (error) {
        status.textContent = error.message;
      }
    }

    function change(name, value) {
      keep({ [key(name)]: value });
      update();
    }

    function draw({ text, order, limit }) {
      const words = text.toLowerCase().split(/\s+/).filter(Boolean);
      const isWanted = (row) => words.every((word) => textOf(row).includes(word));
      const isShown = (row, n) => n < limit || (!order && row.classList.contains("leader"));
      let [shown, found] = [0, 0];
      const parts = groups.map(({ head, rows }) => {
        let kept = rows.filter(isWanted);
        if (order) kept = sorted(kept, Math.abs(order) - 1, Math.sign(order));
        found += kept.length;
        shown += kept.filter(isShown).length;
        kept.forEach((row, n) => row.classList.toggle("folded", !isShown(row, n)));
        kept = kept.filter((row, n) => n < MORE_ROWS || isShown(row, n)); // a print has the folded
        // On a phone a row is a card, in which each cell needs its own label.
        for (const row of kept) [...row.cells].forEach((cell, n) => (cell.dataset.label = labels[n]));
        return kept.length > 0 && [head, kept];
      });
      Dom.replace(body, parts);
      if (rest) found = total;
      if (filter.value !== text) filter.value = text;
      heads.forEach((head) => head.removeAttribute("aria-sort"));
      heads[Math.abs(order) - 1]?.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
      status.textContent = `${number(shown)} of ${number(total)} rows`;
      more.hidden = shown === found;
      more.textContent = found - shown > MORE_ROWS ? "Show more" : `Show all ${number(found)}`;
    }

    heads.forEach((head, at) => {
      const first = head.classList.contains("number") ? -at - 1 : at + 1;
      const click = () => change("order", asked().order === first ? -first : first);
      if (total > 1) head.append(html("button", { click }, [...head.childNodes]));
    });

    const name = `Filter the rows of ${table.getAttribute("aria-label")}`;
    const field = { type: "search", placeholder: "Filter rows", "aria-label": name };
    const filter = html("input", { ...field, input: () => change("find", filter.value) });
    const status = html("span", { class: "note", role: "status" });
    const more = html("button", { click: () => change("rows", asked().limit + MORE_ROWS) });
    if (total > firstRows) {
      table.parentElement.before(html("div", { class: "table-tools" }, filter, status, more));
    }
    return update;
  }

  return { enhance };
})();
