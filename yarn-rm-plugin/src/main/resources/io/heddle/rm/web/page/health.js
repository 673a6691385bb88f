// How the scheduler is doing, and what is wrong with its configuration.

import { el } from "./dom.js";
import { badge, card, heading, key, nothing, table, tile } from "./widgets.js";
import { count, duration, number, percent } from "./words.js";

/** @typedef {import("./api.js").Health} Health */

/** As in the alert rules. */
const STALLED_SECONDS = 60;

const FAILURES = ["PolicyFailures", "PluginFailures", "PassFailures", "UsageFailures"];

const COUNTERS = {
  PassesCutShort: "Passes that reached their limit",
  LockTimeouts: "Calls that gave up waiting for the lock",
  ReservationsMade: "Nodes reserved",
  ReservationsMoved: "Reservations moved",
  NodesCleared: "Nodes cleared by preemption",
  GangTimeouts: "Gangs that timed out",
  PolicyFailures: "Exceptions in policies",
  PluginFailures: "Exceptions in plugins",
  UsageFailures: "Exceptions in counting use",
  PassFailures: "Exceptions in passes",
};

/** @type {import("./main.js").View} */
export const healthView = {
  feeds: () => ({}),

  render(_, { health, doubt }) {
    if (!health) {
      return [];
    }
    const { metrics, settings } = health;
    return [
      heading(
        "Health",
        `HeddleScheduler ${health.version ?? ""}, active for ${duration(health.takenAt - health.activeSince)}. You are ${health.user}.`,
      ),
      el(
        "div.tiles",
        {},
        schedulerTile(health, doubt),
        tile({
          label: "Mean pass",
          value: `${(metrics.PassAvgMicros / 1000).toFixed(2)} ms`,
          note: "under the scheduler's lock",
        }),
        tile({
          label: "Containers placed",
          value: number(metrics.Placements),
          note: "since it became active",
        }),
        tile({
          label: "Granted at once",
          value: percent(metrics.SameCallGrants / Math.max(1, metrics.Placements)),
          note: "in the call that asked",
        }),
      ),
      health.notices.length > 0 &&
        card("Needs attention", null, ...health.notices.map((text) => el("p", {}, text))),
      warningsCard(health),
      el(
        "div.columns",
        {},
        card(
          "Since it became active",
          null,
          el(
            "ul.counters",
            {},
            Object.entries(COUNTERS).map(([name, label]) =>
              el(
                "li",
                {},
                el("span", {}, label, el("small", {}, name)),
                FAILURES.includes(name) && metrics[name] > 0
                  ? badge(number(metrics[name]), "bad")
                  : el("b", {}, number(metrics[name])),
              ),
            ),
          ),
        ),
        settings &&
          card(
            "Settings",
            null,
            el(
              "ul.counters",
              {},
              settings.map((one) =>
                el(
                  "li",
                  {},
                  el("span", {}, key(one.key), el("small", {}, one.description)),
                  badge(one.value || "none", one.isDefault ? undefined : "accent"),
                ),
              ),
            ),
          ),
      ),
    ];
  },
};

/**
 * The worst that can be said of the scheduler.
 *
 * @param {Health} health
 * @returns {{text: string, tone: string}}
 */
export function verdictOn({ stalled, metrics, notices, warnings = [], moreWarnings = 0 }) {
  const failures = FAILURES.reduce((all, name) => all + metrics[name], 0);
  if (stalled || metrics.SecondsSinceLastPass > STALLED_SECONDS) {
    return { text: "Stalled", tone: "bad" };
  }
  if (metrics.SwitchedOff > 0) {
    return { text: "Switched off", tone: metrics.SwitchedOffByFailures > 0 ? "bad" : "warn" };
  }
  if (notices.length > 0) {
    return { text: count(notices.length, "notice"), tone: "warn" };
  }
  if (failures > 0) {
    return { text: count(failures, "exception"), tone: "warn" };
  }
  return warnings.length > 0
    ? { text: count(warnings.length + moreWarnings, "warning"), tone: "warn" }
    : { text: "Healthy", tone: "good" };
}

/**
 * @param {Health} health
 * @param {import("./api.js").Verdict} [doubt] why that may no longer be true
 */
export function schedulerTile(health, doubt) {
  const { text, tone } = doubt ?? verdictOn(health);
  const since = duration(health.metrics.SecondsSinceLastPass * 1000);
  return tile({
    label: "Scheduler",
    value: text,
    tone,
    note: doubt
      ? "its state is unknown"
      : health.stalled
        ? "its lock cannot be had"
        : `last pass ${since} ago`,
    href: "#/health",
  });
}

/** @param {Health} health */
function warningsCard({ warnings, moreWarnings = 0 }) {
  if (!warnings) {
    return el(
      "p.footnote",
      {},
      "Only administrators see the settings, and the warnings about them.",
    );
  }
  return card(
    "Keys that have no effect",
    null,
    warnings.length === 0
      ? nothing("None found.", "Misspelt keys, and policies on unknown queues, would show here.")
      : table(
          "warnings",
          ["Key", "Problem", "Fix"],
          warnings.map((one) => ({
            key: one.key,
            cells: [key(one.key), [one.problem, el("small", {}, one.consequence)], one.fix],
          })),
        ),
    moreWarnings > 0 && el("p.footnote", {}, `The log has ${number(moreWarnings)} more.`),
  );
}
