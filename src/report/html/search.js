// The search of src/report/word_search.c, for pages. The comments there give the reasons.
// @ts-check
"use strict";

/** @typedef {{name: string, mnemonics: string[], descriptions: string[]}} Indexed Descriptions are from wordsOf. */
/** @typedef {{word: string, stem: string, phrase: string | null}} QueryWord */
/** @typedef {{words: QueryWord[], mnemonics: string[]}} Query */

const NAME_WEIGHT = 100, PHRASE_WEIGHT = 150, FIRST_WORD_WEIGHT = 25, LEAST_WEIGHT = 5, LETTER_COST = 4;
const ABSENT = 0, INSIDE_WORD = 1, STARTS_WORD = 2, WHOLE_WORD = 3;

/** @param {string} text */
function wordsOf(text) {
  return ` ${text} `
    .replace(/"([01])"/g, (_, digit) => (digit === "0" ? " ZERO " : " ONE "))
    .replace(/[^\w\u00c0-\u1fff\u2c00-\ufefe\uff00-\ufffc\ufffe\uffff]+/g, " ")
    .replace(/[a-z][ -~]*/g, (ascii) => ascii.toUpperCase());
}

/** @param {string} word */
function bareMnemonic(word) {
  return word.replace(/(_E32|_E64)?(_DPP|_SDWA)?$/, "") || word;
}

/**
 * @param {Indexed[]} index
 * @param {string} text
 * @returns {Query}
 */
function readQuery(index, text) {
  const given = wordsOf(text).split(" ").filter(Boolean).map(bareMnemonic);
  const mnemonics = [...new Set(given)].filter(
    (word) => (given.length === 1 || word.includes("_")) && index.some((each) => each.mnemonics.includes(word)),
  );
  return { words: queryWords(mnemonics.length ? mnemonics : given), mnemonics };
}

/** @type {(words: string[]) => QueryWord[]} */
function queryWords(words) {
  return words.map((word, i) => {
    const stem = new TextEncoder().encode(word).length > 3 ? word.replace(/S$/, "") : word;
    return { word, stem, phrase: i ? `${words[i - 1]} ${stem}` : null };
  });
}

/** @type {(text: string, word: string) => {closeness: number, at: number}} */
function findWord(text, word) {
  const isBoundary = (/** @type {number} */ at) => " _".includes(text[at] ?? " ");
  let best = { closeness: ABSENT, at: 0 };
  for (let at = text.indexOf(word); at >= 0 && best.closeness < WHOLE_WORD; at = text.indexOf(word, at + 1)) {
    const after = at + word.length + Number(text[at + word.length] === "S");
    let closeness = isBoundary(after) ? WHOLE_WORD : STARTS_WORD;
    if (!isBoundary(at - 1)) closeness = INSIDE_WORD;
    if (closeness > best.closeness) best = { closeness, at };
  }
  return best;
}

/** @type {(words: string, at: number) => number} */
function weightAt(words, at) {
  const before = words.slice(1, at).split(" ").length - 1;
  return Math.max(LEAST_WEIGHT, FIRST_WORD_WEIGHT - before);
}

/** @type {(query: Query, name: string, words: string) => number} */
function scoreOf(query, name, words) {
  let score = 0;
  for (const { word, stem, phrase } of query.words) {
    const inName = findWord(name, word), inProse = findWord(words, stem);
    if (inName.closeness === ABSENT && inProse.closeness === ABSENT) return 0;
    if (inName.closeness === ABSENT) score += inProse.closeness * weightAt(words, inProse.at);
    else score += inName.closeness * NAME_WEIGHT;
    if (phrase && findWord(words, phrase).closeness >= STARTS_WORD) score += PHRASE_WEIGHT;
  }
  return score;
}

/**
 * The hits, best first. `description` is the place of the one that scored best.
 * @template {Indexed} Each
 * @param {Each[]} index
 * @param {Query} query
 */
function searchWords(index, query) {
  const unnamed = query.mnemonics.length;
  const hits = index.map((indexed) => {
    const place = query.mnemonics.findIndex((mnemonic) => indexed.mnemonics.includes(mnemonic));
    const scores = indexed.descriptions.map((words) => scoreOf(query, indexed.name, words));
    const score = Math.max(...scores);
    const merit = score - LETTER_COST * indexed.name.length;
    return { indexed, place: place < 0 ? unnamed : place, score, merit, description: scores.indexOf(score) };
  });
  const byName = (/** @type {string} */ a, /** @type {string} */ b) => Number(a > b) - Number(a < b);
  return hits
    .filter((hit) => hit.score || hit.place < unnamed)
    .sort((a, b) => a.place - b.place || b.merit - a.merit || byName(a.indexed.name, b.indexed.name));
}
