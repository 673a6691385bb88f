// The waiting applications, by cause and age.

import { el } from "./dom.js";
import { linkTo, linkWith, queryOf } from "./route.js";
import {
  badge,
  card,
  chip,
  copyable,
  heading,
  hiddenByAcls,
  nothing,
  search,
  table,
} from "./widgets.js";
import { count, duration, number, sentence } from "./words.js";

/** @typedef {import("./api.js").Waiting} Waiting */

const AGES = ["under 1 min", "to 10 min", "to 1 h", "over 1 h"];
const PAGE = 100;
const MOST_ROWS = 2000;
const LARGEST_LIMIT = "10000";

/** @type {import("./main.js").View} */
export const waitingView = {
  feeds: ({ choices: { q = "", cause = "", limit = "", as } }) => ({
    waiting: `waiting${queryOf({ q, cause, limit: as === "list" ? LARGEST_LIMIT : limit })}`,
  }),

  render({ choices }, { waiting }) {
    if (!waiting) {
      return [];
    }
    const asList = choices.as === "list";
    const rows = waiting.applications.slice(0, asList ? Number(choices.limit) || PAGE : undefined);
    const shown = rows.length;
    return [
      heading(
        "Waiting",
        `${count(waiting.count, "application")} waiting for ${count(waiting.containers, "container")}, the longest first.`,
        search("Search id, name, user, queue or tag", choices.q),
      ),
      el(
        "nav.chips",
        { "aria-label": "Causes" },
        chip(
          linkWith({ cause: "" }),
          !choices.cause,
          "All causes",
          el("b", {}, number(waiting.count)),
        ),
        byCount(waiting).map((one) => {
          const link = chip(
            linkWith({ cause: one.cause }),
            choices.cause === one.cause,
            one.title,
            el("b", {}, number(one.count)),
          );
          link.dataset.key = one.cause;
          return link;
        }),
        chip(linkWith({ as: asList ? "" : "list" }), asList, "As a list"),
      ),
      el(
        "section.card",
        {},
        asList &&
          copyable(
            waiting.applications.map((app) => app.id),
            "id",
          ),
        shown > 0
          ? applicationTable(rows)
          : waiting.count > 0
            ? nothing("No waiting application matches.")
            : nothingWaits(waiting),
        waiting.matching > shown &&
          el(
            "p.footnote",
            {},
            `The oldest ${number(shown)} of ${number(waiting.matching)}. `,
            shown < MOST_ROWS
              ? el("a", { href: linkWith({ limit: String(shown + PAGE) }) }, "Show more")
              : "Search to find the others.",
          ),
        hiddenByAcls(waiting.hidden, "waiting application"),
      ),
    ];
  },
};

/**
 * One bar for each of the commonest causes, split by age.
 *
 * @param {Waiting} waiting
 * @param {number} most
 */
export function causesCard(waiting, most) {
  const causes = byCount(waiting);
  return card(
    "Why they wait",
    causes.length > 0 &&
      el(
        "ul.legend",
        {},
        AGES.map((age, at) => el("li", {}, el(`i.age${at}`), age)),
      ),
    causes.length === 0 && nothingWaits(waiting),
    el(
      "div.causes",
      {},
      causes.slice(0, most).map((one) =>
        el(
          "a",
          {
            href: linkTo("waiting", { cause: one.cause }),
            "data-key": one.cause,
            title: `The oldest has waited ${duration(one.oldestMillis)}`,
          },
          el("span", {}, one.title),
          el(
            "span.stack",
            { "aria-hidden": "true" },
            one.byAge.map(
              (apps, at) =>
                apps > 0 &&
                el(`i.age${at}`, {
                  style: `width: ${((100 * apps) / causes[0].count).toFixed(1)}%;`,
                }),
            ),
          ),
          el("b", {}, number(one.count)),
        ),
      ),
    ),
    causes.length > most &&
      el(
        "p.footnote",
        {},
        el("a", { href: linkTo("waiting") }, count(causes.length - most, "rarer cause")),
      ),
    hiddenByAcls(waiting.hidden, "waiting application"),
  );
}

/** @param {Waiting} waiting */
export function longestCard(waiting) {
  return card(
    "Waiting longest",
    el("a", { href: linkTo("waiting") }, "All waiting"),
    waiting.count === 0 && nothingWaits(waiting),
    el(
      "ul.longest",
      {},
      waiting.applications.map((app) =>
        el(
          "li",
          { "data-key": app.id },
          el("div", {}, applicationLink(app), badge(app.title), age(app.ageMillis)),
          el("p", {}, sentence(app.explanation)),
        ),
      ),
    ),
  );
}

/** @param {{id: string, name: string}} app */
export function applicationLink({ id, name }) {
  return el("a.name", { href: linkTo(`waiting/${id}`) }, el("bdi", {}, name.trim() || id));
}

/**
 * A wait, with the colour of its class of age.
 *
 * @param {number} millis
 */
export function age(millis) {
  const at = [1, 10, 60].filter((minutes) => millis >= minutes * 60_000).length;
  return el("span.age", {}, el(`i.age${at}`), duration(millis));
}

/** @param {import("./api.js").Waiter[]} applications */
function applicationTable(applications) {
  return table(
    "waiters",
    ["Application", "Cause", "User and queue", "#Containers", "#Waiting"],
    applications.map((app) => ({
      key: app.id,
      cells: [
        [applicationLink(app), el("small", {}, app.id)],
        [badge(app.title), el("small", {}, sentence(app.explanation))],
        [app.user, el("small", {}, app.queue)],
        number(app.containers),
        age(app.ageMillis),
      ],
    })),
  );
}

/** @param {Waiting} waiting */
function nothingWaits({ hidden }) {
  return hidden > 0
    ? nothing("None of your applications waits.")
    : nothing("Nothing waits.", "No ask is open, and every application is admitted.");
}

/** @param {Waiting} waiting */
function byCount(waiting) {
  return [...waiting.causes].sort((one, other) => other.count - one.count);
}
