// Filters the items of a page by words and tags, and keeps both in the address. Every page is complete without it.
// @ts-check
"use strict";
(() => {
  /** @typedef {{element: HTMLElement, tags: string[], text: string}} Item */

  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
  /** @type {(id: string) => HTMLElement} */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /**
   * An item is searched by what shows while it is folded, and by its `data-words`.
   * @param {HTMLElement} element
   * @returns {Item}
   */
  function itemOf(element) {
    const shown = element instanceof HTMLDetailsElement ? element.children[0] : element;
    const text = `${shown.textContent} ${element.dataset.words ?? ""}`.toLowerCase();
    return { element, tags: (element.dataset.tags ?? "").split(" "), text };
  }

  /**
   * Without a script a tile is a link to its group.
   * @param {HTMLElement} link
   * @returns {HTMLButtonElement}
   */
  function buttonOf(link) {
    const button = document.createElement("button");
    Object.assign(button, { className: link.className, title: link.title, disabled: !link.hasAttribute("href") });
    button.dataset.tone = link.dataset.tone;
    button.append(...link.childNodes);
    link.replaceWith(button);
    return button;
  }

  /** @param {HTMLInputElement} search */
  function startFilters(search) {
    const items = all("[data-tags]").map(itemOf);
    const tiles = all("a.tile").map(buttonOf);
    const asked = new URLSearchParams(location.search);
    const chosen = new Set(asked.getAll("show").filter((tag) => tiles.some((tile) => tile.dataset.tone === tag)));

    function apply() {
      // Assemblers add these suffixes to the manuals' names.
      const words = search.value.toLowerCase().replace(/_e(32|64)\b/g, "").split(/\s+/).filter(Boolean);
      let count = 0;
      for (const { element, tags, text } of items) {
        const shown = (!chosen.size || tags.some((tag) => chosen.has(tag))) && words.every((word) => text.includes(word));
        element.toggleAttribute("hidden", !shown);
        count += Number(shown);
      }
      for (const group of all(".group")) {
        const left = all("[data-tags]:not([hidden])", group).length;
        group.hidden = !left;
        for (const total of all("h2 small", group)) total.textContent = String(left);
      }
      for (const tile of tiles) tile.setAttribute("aria-pressed", String(chosen.has(tile.dataset.tone ?? "")));
      byId("shown").textContent = `${count} of ${items.length}`;
      byId("nothing").hidden = count > 0 || !items.length;
      byId("reset").hidden = !chosen.size && !search.value;
    }

    /** @param {string} [anchor] */
    function change(anchor = "") {
      apply();
      const address = new URL(location.href);
      address.search = "";
      address.hash = anchor;
      if (search.value) address.searchParams.set("q", search.value);
      for (const tag of chosen) address.searchParams.append("show", tag);
      history.replaceState(null, "", address);
    }

    /** @param {string} [anchor] */
    function reset(anchor) {
      chosen.clear();
      search.value = "";
      change(anchor);
    }

    // A link wins over a filter that would hide its target. Names are upper case, but people type either.
    function reveal() {
      const id = location.hash.slice(1);
      const target = document.getElementById(id) ?? document.getElementById(id.toUpperCase());
      if (!target) return;
      if (target.closest("[hidden]")) reset(location.hash);
      const fold = target.closest("details");
      if (fold) fold.open = true;
      (fold ?? target).scrollIntoView();
      fold?.querySelector("summary")?.focus({ preventScroll: true });
    }

    for (const tile of tiles)
      tile.addEventListener("click", () => {
        const tag = tile.dataset.tone ?? "";
        if (!chosen.delete(tag)) chosen.add(tag);
        change();
      });
    search.addEventListener("input", () => change());
    byId("reset").addEventListener("click", () => {
      reset();
      search.focus();
    });
    addEventListener("hashchange", reveal);
    // Otherwise the browser, going to the same anchor again, would take the focus from the fold.
    addEventListener("load", reveal);
    search.value = asked.get("q") ?? "";
    apply();
  }

  for (const element of all(".needs-script")) element.hidden = false;
  const search = document.getElementById("search");
  if (search instanceof HTMLInputElement) startFilters(search);
  addEventListener("keydown", (event) => {
    const box = search ?? document.querySelector("header input");
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    if (box instanceof HTMLElement) box.focus();
  });
})();
