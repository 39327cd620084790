"use strict";

const byText = new Intl.Collator("en", { numeric: true }).compare;

// Rows stay in their section, and those without a figure stay last in either direction.
function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("n");
  for (const body of heading.closest("table").tBodies) {
    const rows = [...body.querySelectorAll("tr:not(.section)")];
    rows.sort((first, second) => {
      const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
      if (!numeric) return sign * byText(a.textContent, b.textContent);
      const [x, y] = [a.dataset.value, b.dataset.value];
      if (x === undefined || y === undefined) return (x === undefined) - (y === undefined);
      return sign * (x - y);
    });
    body.append(...rows);
  }
}

for (const heading of document.querySelectorAll('th[scope="col"]')) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

// A name matches as it is shown and as it is typed: "AES-128 (ttable)" and "aes-128/ttable".
const words = (text) => text.toLowerCase().split(/[\s()/_]+/);

const searchable = [...document.querySelectorAll("tbody tr:not(.section), .filtered")]
  .filter((element) => !element.closest("#provenance"))
  .map((element) => {
    const parts = element.cells ? [...element.cells] : [element];
    return [element, words(parts.map((part) => part.textContent).join(" ")).join(" ")];
  });

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", () => {
  const wanted = words(filter.value);
  for (const [element, text] of searchable) {
    element.hidden = !wanted.every((word) => text.includes(word));
  }
});
