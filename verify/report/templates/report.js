
"use strict";
// The page is complete without this: it adds filters, copying, and the opening of what a link names.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [words, verdict, kind, shown, openAll] = ["words", "verdict", "kind", "shown", "open-all"].map(
  (id) => document.getElementById(id),
);
const claims = all(".claim");
const tokens = (text) => text.toLowerCase().match(/\d+(?:\.\d+)*|\p{L}+/gu) ?? [];
const texts = new Map(
  claims.map((c) => [c, ` ${tokens(all(".searched", c).map((e) => e.textContent).join(" ")).join(" ")} `]),
);

// "lemma 7" is one phrase, and is not found in Lemma 70. Other words may be typed in part.
function phrases(query) {
  const found = [];
  for (const token of tokens(query)) {
    if (/^\d/.test(token)) found.push(`${found.pop() ?? ""} ${token} `.replace("  ", " "));
    else found.push(token);
  }
  return found;
}

function filter() {
  const wanted = phrases(words.value);
  for (const claim of claims) {
    claim.hidden = !(
      wanted.every((phrase) => texts.get(claim).includes(phrase)) &&
      (!verdict.value || claim.dataset.verdict.split(" ").includes(verdict.value)) &&
      (!kind.value || claim.dataset.kind === kind.value)
    );
  }
  for (const group of all(".group")) group.hidden = !group.querySelector(".claim:not([hidden])");
  shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} shown`;
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    words.value = verdict.value = kind.value = "";
    filter();
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

function addCopyButtons(fold) {
  for (const source of all("pre.copyable", fold)) {
    source.classList.remove("copyable");
    const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
    button.onblur = () => (button.textContent = "Copy");
    button.onclick = async () => {
      getSelection().selectAllChildren(source);
      try {
        await navigator.clipboard.writeText(source.textContent);
        button.textContent = "Copied";
      } catch {
        button.textContent = "Selected";
      }
    };
    source.before(button);
  }
}

document.getElementById("filters").hidden = false;
document.getElementById("filters").addEventListener("input", filter);
openAll.onclick = () => {
  const opening = openAll.textContent === "Open all";
  for (const claim of claims) claim.open = opening && !claim.hidden;
  openAll.textContent = opening ? "Close all" : "Open all";
};
document.addEventListener("toggle", (event) => {
  addCopyButtons(event.target);
  for (const graph of all(".graph", event.target)) {
    const root = graph.querySelector("text").x.baseVal[0].value;
    graph.scrollLeft = root - graph.clientWidth / 2; // on a phone, start at the theorem
  }
}, true);
document.addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (href === location.hash) reveal(href); // no hashchange follows
});
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("pageshow", filter); // a browser may have restored the fields

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all(".failing:not([open]), .proof:not([open]), main > .fold:not([open])");
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => openedForPrint.forEach((fold) => (fold.open = false)));

filter();
reveal(location.hash);
