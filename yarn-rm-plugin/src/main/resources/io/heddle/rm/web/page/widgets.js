// The pieces that several views share.

import { el } from "./dom.js";
import { count } from "./words.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} title
 * @param {Child} summary
 * @param {Child[]} tools
 */
export function heading(title, summary, ...tools) {
  return el("div.heading", {}, el("div", {}, el("h1", {}, title), el("p", {}, summary)), ...tools);
}

/**
 * @param {string} title
 * @param {Child} aside what stands beside the title
 * @param {Child[]} content
 */
export function card(title, aside, ...content) {
  return el(
    "section.card",
    { "data-key": title },
    el("header", {}, el("h2", {}, title), aside),
    ...content,
  );
}

/**
 * One headline figure.
 *
 * @param {{label: string, value: string, of?: string, note: string, tone?: string, href?: string}} figure
 * @param {Child} [picture]
 */
export function tile({ label, value, of, note, tone, href }, picture) {
  return el(
    href ? "a.tile" : "div.tile",
    { href, "data-tone": tone },
    el("span.label", {}, label),
    el("span", {}, el("strong", {}, value), of && ` of ${of}`),
    picture,
    el("span.note", {}, note),
  );
}

/**
 * Bars that start at the same edge, the first at the back.
 *
 * @param {Record<string, number>} shares from 0 to 1, by the bar's class
 */
export function meter(shares) {
  return el(
    "span.meter",
    { "aria-hidden": "true" },
    Object.entries(shares).map(([kind, share]) =>
      el(`span.${kind}`, { style: `width: ${(100 * Math.min(1, share)).toFixed(1)}%;` }),
    ),
  );
}

/**
 * @param {string} text
 * @param {string} [tone] good, warn or bad
 */
export function badge(text, tone) {
  return el("span.badge", { "data-tone": tone }, text);
}

/**
 * A link that chooses one of several.
 *
 * @param {string} href
 * @param {boolean} chosen
 * @param {Child[]} content
 */
export function chip(href, chosen, ...content) {
  return el("a.chip", { href, "aria-current": chosen && "true" }, ...content);
}

/**
 * A field whose text is the choice q of the address.
 *
 * @param {string} label
 * @param {string} [value]
 */
export function search(label, value = "") {
  return el("input.search", {
    type: "search",
    value,
    placeholder: label,
    "aria-label": label,
    "aria-keyshortcuts": "/",
    maxlength: "200",
    spellcheck: "false",
  });
}

/**
 * On a narrow screen each row becomes a block, and its cells carry their column's name.
 *
 * @param {string} kind the table's class
 * @param {string[]} columns names; one that starts with # holds numbers
 * @param {{key: string, cells: Child[]}[]} rows
 */
export function table(kind, columns, rows) {
  const names = columns.map((column) => column.replace("#", ""));
  const classes = columns.map((column) => (column.startsWith("#") ? ".number" : ""));
  return el(
    `table.${kind}`,
    {},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        names.map((name, at) => el(`th${classes[at]}`, { scope: "col" }, name)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map(({ key, cells }) =>
        el(
          "tr",
          { "data-key": key },
          cells.map((cell, at) => el(`td${classes[at]}`, { "data-label": names[at] }, cell)),
        ),
      ),
    ),
  );
}

/** @param {[string, Child][]} pairs names and values; one without a value is left out */
export function facts(pairs) {
  return el(
    "dl.facts",
    {},
    pairs
      .filter(([, value]) => value)
      .map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
  );
}

/**
 * A key, which may break after its dots.
 *
 * @param {string} text
 */
export function key(text) {
  return el(
    "code",
    {},
    text.split(/(?<=\.)/).flatMap((part) => [part, el("wbr")]),
  );
}

/**
 * @param {string} title
 * @param {string} [detail]
 */
export function nothing(title, detail) {
  return el("p.nothing", {}, el("strong", {}, title), detail);
}

/**
 * @param {number} hidden
 * @param {string} noun
 */
export function hiddenByAcls(hidden, noun) {
  return hidden > 0 && el("p.footnote", {}, `ACLs hide ${count(hidden, noun)} from you.`);
}

/**
 * One name a line, with a button that copies them all.
 *
 * @param {string[]} names
 * @param {string} noun
 */
export function copyable(names, noun) {
  return (
    names.length > 0 &&
    el(
      "div.copy",
      {},
      el("pre", { tabindex: "0" }, names.join("\n")),
      el("button", { type: "button" }, `Copy ${count(names.length, noun)}`),
    )
  );
}
