// Searches and filters the items of a page, and keeps both in the address. Every page is complete without it.
// It comes after search.js.
// @ts-check
"use strict";
(() => {
  /**
   * What a page lists. `show` takes the text of the search box and a test of an item's tags. It gives the elements
   * that then show, the best first, and how many there could be.
   * @typedef {(text: string, isChosen: (item: HTMLElement) => boolean) => {shown: HTMLElement[], total: number}} Show
   */

  /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
  /** @type {(id: string) => HTMLElement} */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @type {(text: string | null | undefined) => string[]} */
  const split = (text) => (text ?? "").split(" ").filter(Boolean);

  /** @type {(items: HTMLElement[], shown: HTMLElement[]) => void} */
  function showOnly(items, shown) {
    const kept = new Set(shown);
    for (const item of items) item.toggleAttribute("hidden", !kept.has(item));
    for (const group of all(".group")) {
      const left = all("[data-tags]:not([hidden])", group).length;
      group.hidden = !left;
      for (const total of all("h2 small", group)) total.textContent = String(left);
    }
  }

  // ---- The reports ----

  /**
   * An item is searched by what shows while it is folded, and by its `data-words`.
   * @param {HTMLElement} element
   */
  function indexItem(element) {
    const names = split(wordsOf(element.querySelector(".name")?.textContent ?? ""));
    const words = wordsOf(`${element.children[0].textContent} ${element.dataset.words}`);
    return { element, name: names[0] ?? "", mnemonics: names, descriptions: [words] };
  }

  /**
   * A report keeps its groups and its order. It may have many items of one instruction, so the words beside a name
   * choose among them, if they fit any.
   * @returns {Show}
   */
  function reportList() {
    const items = all("[data-tags]");
    /** @type {ReturnType<typeof indexItem>[] | undefined} */
    let index;

    /** @param {string} text */
    function find(text) {
      index ??= items.map(indexItem);
      const query = readQuery(index, text), everyWord = readQuery([], text);
      const named = index.filter((item) => item.mnemonics.some((name) => query.mnemonics.includes(name)));
      let hits = everyWord.words.length > query.words.length ? searchWords(named, everyWord) : [];
      if (!hits.length) hits = searchWords(index, query);
      // An item about many instructions is named after only one of them.
      const mnemonic = everyWord.words.find(({ word }) => word.includes("_"));
      if (!hits.length && mnemonic) hits = searchWords(index, readQuery([], mnemonic.word));
      return hits.map((hit) => hit.indexed.element);
    }

    return (text, isChosen) => {
      const shown = (text ? find(text) : items).filter(isChosen);
      showOnly(items, shown);
      return { shown, total: items.length };
    };
  }

  // ---- The site's index ----

  /**
   * While there is a search, its hits stand in place of the table. Each has the table's rows that hold its name.
   * @param {HTMLTemplateElement} names
   * @returns {Show}
   */
  function siteList(names) {
    const rows = all("#instructions [data-tags]"), table = byId("hits"), head = table.children[0];
    /** @type {ReturnType<typeof indexName>[] | undefined} */
    let index;

    /** @param {HTMLElement} element */
    function indexName(element) {
      const [link, ...summaries] = all("*", element);
      return {
        link,
        summaries,
        name: link.textContent ?? "",
        mnemonics: split(element.dataset.mnemonics),
        descriptions: summaries.map((summary) => wordsOf(summary.dataset.words ?? "")),
        rows: split(element.dataset.rows).map((number) => rows[Number(number)]),
      };
    }

    /** @type {(link: HTMLElement, summary: HTMLElement, rows: HTMLElement[]) => HTMLElement} */
    function bodyOf(link, summary, rows) {
      const body = document.createElement("tbody"), heading = document.createElement("th");
      for (const row of rows) body.insertRow().append(...all("td:not(:last-child)", row).map((cell) => cell.cloneNode(true)));
      Object.assign(heading, { rowSpan: rows.length, scope: "rowgroup" });
      heading.append(link, summary);
      body.rows[0].prepend(heading);
      return body;
    }

    /** @type {(text: string, isChosen: (item: HTMLElement) => boolean) => HTMLElement[]} */
    function find(text, isChosen) {
      index ??= all("div", names.content).map(indexName);
      return searchWords(index, readQuery(index, text))
        .filter(({ indexed }) => indexed.rows.some(isChosen))
        .map(({ indexed, description }) => bodyOf(indexed.link, indexed.summaries[description], indexed.rows.filter(isChosen)));
    }

    return (text, isChosen) => {
      const hits = text ? find(text, isChosen) : [], listed = text ? [] : rows.filter(isChosen);
      showOnly(rows, listed);
      table.replaceChildren(head, ...hits);
      table.hidden = !hits.length;
      return text ? { shown: hits, total: names.content.children.length } : { shown: listed, total: rows.length };
    };
  }

  // ---- The search box and the tiles ----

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

  /** @param {HTMLDetailsElement} fold */
  function goToFold(fold) {
    fold.open = true;
    fold.scrollIntoView();
    fold.querySelector("summary")?.focus({ preventScroll: true });
  }

  /** @type {(search: HTMLInputElement, show: Show) => void} */
  function startFilters(search, show) {
    const tiles = all("a.tile").map(buttonOf);
    const asked = new URLSearchParams(location.search);
    const chosen = new Set(asked.getAll("show").filter((tag) => tiles.some((tile) => tile.dataset.tone === tag)));
    /** @type {HTMLElement[]} */
    let shown = [];

    function apply() {
      const list = show(search.value.trim(), (item) => !chosen.size || split(item.dataset.tags).some((tag) => chosen.has(tag)));
      shown = list.shown;
      for (const tile of tiles) tile.setAttribute("aria-pressed", String(chosen.has(tile.dataset.tone ?? "")));
      byId("shown").textContent = `${shown.length} of ${list.total}`;
      byId("nothing").hidden = shown.length > 0 || !list.total;
      byId("reset").hidden = !chosen.size && !search.value;
    }

    // The box sticks to the window, so only the tiles can tell where the list starts. The page is kept long enough
    // that the box stays at the top while the hits grow fewer.
    function bringListIntoView() {
      const start = all(".tiles")[0].getBoundingClientRect().bottom;
      if (start >= 0 && start < innerHeight / 2) return;
      document.body.style.minHeight = `${scrollY + start + innerHeight}px`;
      scrollBy(0, start);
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

    /** @type {(text: string, anchor?: string) => void} */
    function startAgain(text, anchor) {
      chosen.clear();
      search.value = text;
      change(anchor);
    }

    /**
     * An instruction may have several items, or a share in one, and so no anchor of its own.
     * @param {string} name
     */
    function revealInstruction(name) {
      startAgain(name, location.hash);
      const word = ` ${bareMnemonic(wordsOf(name).trim())} `;
      const folds = shown.filter((item) => item instanceof HTMLDetailsElement);
      const own = folds.filter((fold) => indexItem(fold).descriptions[0].includes(word));
      for (const fold of own) fold.open = true;
      bringListIntoView();
      all("[data-tags][open]:not([hidden]) > summary")[0]?.focus({ preventScroll: true });
    }

    // A link wins over a filter that would hide its target. Names are upper case, but people type either.
    function reveal() {
      const id = location.hash.slice(1);
      const target = document.getElementById(id) ?? document.getElementById(id.toUpperCase());
      if (!target) {
        if (/^\w+_\w+$/.test(id)) revealInstruction(id);
        return;
      }
      if (target.closest("[hidden]")) startAgain("", location.hash);
      const fold = target.closest("details");
      if (fold) goToFold(fold);
      else target.scrollIntoView();
    }

    function openBest() {
      const best = shown[0];
      if (best instanceof HTMLDetailsElement) goToFold(best);
      else best?.querySelector("a")?.click();
    }

    for (const tile of tiles)
      tile.addEventListener("click", () => {
        const tag = tile.dataset.tone ?? "";
        if (!chosen.delete(tag)) chosen.add(tag);
        change();
      });
    search.addEventListener("input", () => {
      change();
      bringListIntoView();
    });
    search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !search.value.trim()) return;
      event.preventDefault(); // or the key would also close the fold that takes the focus
      openBest();
    });
    byId("reset").addEventListener("click", () => {
      startAgain("");
      search.focus({ preventScroll: true });
      bringListIntoView();
    });
    addEventListener("hashchange", reveal);
    // Otherwise the browser, going to the same anchor again, would take the focus from the fold.
    addEventListener("load", reveal);
    search.value = asked.get("q") ?? "";
    apply();
    if (search.value && !location.hash) {
      search.focus({ preventScroll: true });
      bringListIntoView();
    }
  }

  for (const element of all(".needs-script")) element.hidden = false;
  const search = document.getElementById("search"), names = document.getElementById("names");
  if (search instanceof HTMLInputElement)
    startFilters(search, names instanceof HTMLTemplateElement ? siteList(names) : reportList());
  addEventListener("keydown", (event) => {
    const box = search ?? document.querySelector("header input");
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
    if (!(box instanceof HTMLInputElement)) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
})();
