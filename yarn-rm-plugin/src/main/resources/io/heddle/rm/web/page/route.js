// All that the reader has chosen is in the address, after the #, so that it can be sent to others.

/** @typedef {Record<string, string>} Choices */
/** @typedef {{page: string, name: string, choices: Choices}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [path, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  const [, page = "", name = ""] = path.split("/");
  return { page, name, choices: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {Choices} choices
 * @returns {string} a query with its question mark, without the choices that are empty
 */
export function queryOf(choices) {
  const query = String(new URLSearchParams(Object.entries(choices).filter(([, value]) => value)));
  return query && `?${query}`;
}

/**
 * @param {string} path
 * @param {Choices} choices
 */
export function linkTo(path, choices = {}) {
  return `#/${path}${queryOf(choices)}`;
}

/**
 * The present page with some choices changed.
 *
 * @param {Choices} changes
 */
export function linkWith(changes) {
  const { page, choices } = currentRoute();
  return linkTo(page, { ...choices, ...changes });
}
