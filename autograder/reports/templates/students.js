const table = document.getElementById("students");
const rows = [...table.tBodies[0].rows];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

for (const header of table.tHead.rows[0].cells) {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = header.classList.contains("number") ? (a, b) => a - b : byText;
    const keyed = rows.map((row) => [row.cells[header.cellIndex].textContent.trim(), row]);
    // A blank is no score, not a low one, so it goes last either way.
    keyed.sort(([a], [b]) => !a - !b || sign * compare(a, b));
    table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
  });
}

document.getElementById("filter").addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});
