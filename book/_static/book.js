// The figures are drawn for a white page. The theme would take a dark mode that another
// site on this host has stored, and then overwrite that site's choice with ours.
document.documentElement.dataset.mode = document.documentElement.dataset.theme = "light";
{
  const stored = ["mode", "theme"].map((key) => [key, localStorage.getItem(key)]);
  addEventListener("load", () => {
    for (const [key, value] of stored) {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    }
  });
}

// A formula that is cut off can read as another, false one. So it shrinks to fit, to no
// less than this share of its size, and beyond that says that it scrolls.
const SMALLEST_FORMULA = 0.65;

function fitToColumn() {
  for (const formula of document.querySelectorAll("article .math > mjx-container")) {
    const box = formula.parentElement;
    const room = (box.matches("div") ? box : box.closest("p, li, dd, table")).clientWidth;
    box.style.fontSize = "";
    const width = Math.max(formula.scrollWidth, formula.offsetWidth);
    if (room && width > room + 1) {
      box.style.fontSize = `${Math.max(SMALLEST_FORMULA, (0.98 * room) / width)}em`;
    }
  }
  const boxes = ".rc-scroll, .rc-result, .output.text_html, div.math, table.table";
  for (const box of document.querySelectorAll(boxes)) {
    const scrolls = box.scrollWidth > box.clientWidth + 2;
    box.classList.toggle("rc-scrolls", scrolls);
    if (scrolls) box.tabIndex = 0;
  }
}

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  fitToColumn();
  addEventListener("resize", fitToColumn);
  for (const event of ["toggle", "input"]) addEventListener(event, fitToColumn, true);
  document.body.classList.add("rc-fitted");
});

// When a drawer closes, the theme gives the focus back to its button. That would scroll
// the page, and open a tooltip over the search button.
document.addEventListener("DOMContentLoaded", () => {
  for (const button of document.querySelectorAll("button.sidebar-toggle")) {
    button.ariaLabel = button.title;
    button.removeAttribute("data-bs-toggle");
    button.focus = () => HTMLElement.prototype.focus.call(button, { preventScroll: true });
  }
});
