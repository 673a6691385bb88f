// What running and recently ended applications have held and used, most waste first.

import { el } from "./dom.js";
import { linkWith, queryOf } from "./route.js";
import { applicationLink } from "./waiting.js";
import {
  badge,
  card,
  heading,
  hiddenByAcls,
  meter,
  nothing,
  search,
  table,
  tile,
} from "./widgets.js";
import { MEMORY, amount, count, memoryTime, number, percent } from "./words.js";

/** @typedef {import("./api.js").Totals} Totals */

const PAGE = 100;
const MOST_ROWS = 2000;
const MOST_SUMS = 10;

/** A container's first moments are never measured, so a little less than all counts as all. */
const NEARLY_ALL = 0.95;

/** @type {import("./main.js").View} */
export const usageView = {
  feeds: ({ choices: { q = "", limit = "" } }) => ({ usage: `usage${queryOf({ q, limit })}` }),

  render({ choices }, { usage }) {
    if (!usage) {
      return [];
    }
    const shown = usage.applications.length;
    return [
      heading(
        "Usage",
        `The memory of ${count(usage.matching, "application")}, running or recently ended, most waste first.`,
        search("Search id, name, user, queue or tag", choices.q),
      ),
      shown > 0 && totalTiles(usage.total),
      shown > 0 &&
        el("div.columns", {}, sumsCard("User", usage.users), sumsCard("Queue", usage.queues)),
      el(
        "section.card",
        { "data-key": "applications" },
        shown > 0
          ? table(
              "users-of-memory",
              ["Application", "User and queue", "#Held", "#Used", "#Wasted", "Would have done"],
              usage.applications.map(row),
            )
          : nothing(usage.count > 0 ? "No application matches." : "No application has run yet."),
        usage.matching > shown &&
          el(
            "p.footnote",
            {},
            `The first ${number(shown)} of ${number(usage.matching)}. `,
            shown < MOST_ROWS
              ? el("a", { href: linkWith({ limit: String(shown + PAGE) }) }, "Show more")
              : "Search to find the others.",
          ),
        shown > 0 && el("p.footnote", {}, usage.caveat),
        hiddenByAcls(usage.hidden, "application"),
      ),
    ];
  },
};

/** @param {Totals} totals */
export function totalTiles(totals) {
  const { allocatedMbSeconds, measuredMbSeconds, usedMbSeconds, wastedMbSeconds } = totals;
  const unknown = "No NodeManager has reported it";
  return el(
    "div.tiles",
    {},
    tile({
      label: "Held",
      value: memoryTime(allocatedMbSeconds),
      note: `${percent(measuredShare(totals))} of it was measured`,
    }),
    tile(
      {
        label: "Used",
        value: measured(totals, usedMbSeconds),
        note:
          usedMbSeconds === null
            ? unknown
            : `${percent(usedMbSeconds / Math.max(1, measuredMbSeconds))} of what was measured`,
      },
      usedMbSeconds !== null &&
        meter({
          allocated: measuredShare(totals),
          measured: usedMbSeconds / Math.max(1, allocatedMbSeconds),
        }),
    ),
    tile({
      label: "Wasted",
      value: measured(totals, wastedMbSeconds),
      note: wastedMbSeconds === null ? unknown : "Held, measured and not used",
    }),
  );
}

/** @param {Totals} totals */
function measuredShare({ measuredMbSeconds, allocatedMbSeconds }) {
  return measuredMbSeconds / Math.max(1, allocatedMbSeconds);
}

/**
 * A figure that covers only the measured part of the totals.
 *
 * @param {Totals} totals
 * @param {?number} mbSeconds
 */
function measured(totals, mbSeconds) {
  const partial = mbSeconds !== null && measuredShare(totals) < NEARLY_ALL;
  return `${partial ? "≥ " : ""}${memoryTime(mbSeconds)}`;
}

/** @param {Totals} totals */
function amountCells(totals) {
  const share = measuredShare(totals);
  return [
    memoryTime(totals.allocatedMbSeconds),
    [
      measured(totals, totals.usedMbSeconds),
      share > 0 && share < NEARLY_ALL && el("small", {}, `${percent(1 - share)} unknown`),
    ],
    measured(totals, totals.wastedMbSeconds),
  ];
}

/**
 * @param {string} column
 * @param {import("./api.js").UseSum[]} sums
 */
function sumsCard(column, sums) {
  const noun = column.toLowerCase();
  return card(
    `By ${noun}`,
    undefined,
    table(
      "sums",
      [column, "#Held", "#Used", "#Wasted"],
      sums.slice(0, MOST_SUMS).map((sum) => {
        const name = sum.user ?? sum.queue ?? "";
        return {
          key: name,
          cells: [
            [
              el("a", { href: linkWith({ q: name, limit: "" }) }, el("bdi", {}, name)),
              el("small", {}, count(sum.applications, "application")),
            ],
            ...amountCells(sum),
          ],
        };
      }),
    ),
    sums.length > MOST_SUMS &&
      el("p.footnote", {}, `Search to find ${count(sums.length - MOST_SUMS, `other ${noun}`)}.`),
  );
}

/** @param {import("./api.js").JobUse} app */
function row(app) {
  return {
    key: app.id,
    cells: [
      [applicationLink(app), " ", badge(app.state.toLowerCase()), el("small", {}, app.id)],
      [app.user, el("small", {}, app.queue)],
      ...amountCells(app),
      app.sizes.map(
        ({ role, mb, advisedMb }) =>
          advisedMb !== null &&
          el("small", {}, `${role}: ${amount(MEMORY, advisedMb)} for ${amount(MEMORY, mb)}`),
      ),
    ],
  };
}
