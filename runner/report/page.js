"use strict";
const collator = new Intl.Collator(undefined, {numeric : true});

function compareCells(a, b)
{
    return "value" in a.dataset ? a.dataset.value - b.dataset.value
                                : collator.compare(a.textContent, b.textContent);
}

function sortBy(heading)
{
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells)
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const column = heading.cellIndex;
    const rows =
        [...body.rows ].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column]));
    body.replaceChildren();
    for (const row of rows)
        body.append(row);
}

for (const heading of document.querySelectorAll(".sortable th")) {
    heading.addEventListener("click", () => sortBy(heading));
}
for (const link of document.querySelectorAll("#runs a")) {
    link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
