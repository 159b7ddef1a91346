// Sorting, filtering and unfolding the tables of the overview and of a model's view.
"use strict";

const Tables = (() => {
  const { html, number } = Dom;
  const FIRST_ROWS = { board: 12, other: 8 }; // of each group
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

  /** The page holds the first rows of a long table. `data-rest` names a file with all of them. */
  function enhance(table) {
    const [body] = table.tBodies;
    const heads = [...table.querySelectorAll("thead th[scope=col]")];
    let groups = grouped(body.rows);
    let total = Number(table.dataset.rows ?? body.rows.length);
    let rest = table.dataset.rest;
    let [limit, column, sign] = [FIRST_ROWS[table.className || "other"], null, 1];

    async function loadAndDraw() {
      try {
        if (rest) {
          const template = html("template");
          template.innerHTML = (await Data.load(rest)).rows; // escaped when the report was written
          [groups, rest] = [grouped(template.content.children), null];
        }
        draw();
      } catch (error) {
        status.textContent = error.message;
      }
    }

    function draw() {
      const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
      const isWanted = (row) => words.every((word) => textOf(row).includes(word));
      let [shown, found] = [0, 0];
      const parts = groups.map(({ head, rows }) => {
        let kept = rows.filter(isWanted);
        if (column !== null) kept = sorted(kept, column, sign);
        found += kept.length;
        shown += Math.min(limit, kept.length);
        kept = kept.slice(0, Math.max(limit, MORE_ROWS)); // those past the limit show in print
        kept.forEach((row, n) => row.classList.toggle("folded", n >= limit));
        return kept.length > 0 && [head, kept];
      });
      Dom.replace(body, parts);
      if (rest) found = total;
      status.textContent = `${number(shown)} of ${number(total)} rows`;
      more.hidden = shown === found;
      more.textContent = found - shown > MORE_ROWS ? "Show more" : `Show all ${number(found)}`;
    }

    heads.forEach((head, at) => {
      function click() {
        sign = column === at ? -sign : head.classList.contains("number") ? -1 : 1;
        column = at;
        heads.forEach((each) => each.removeAttribute("aria-sort"));
        head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        loadAndDraw();
      }
      if (total > 1) head.append(html("button", { click }, [...head.childNodes]));
    });

    const name = `Filter the rows of ${table.getAttribute("aria-label")}`;
    const field = { type: "search", placeholder: "Filter rows", "aria-label": name };
    const filter = html("input", { ...field, input: loadAndDraw });
    const status = html("span", { class: "note", role: "status" });
    const more = html("button", {
      click() {
        limit += MORE_ROWS;
        loadAndDraw();
      },
    });
    if (total <= limit) return;
    table.parentElement.before(html("div", { class: "table-tools" }, filter, status, more));
    draw();
  }

  return { enhance };
})();
