// Each queue's policy and rules in force, and where they are set.

import { el } from "./dom.js";
import { linkWith } from "./route.js";
import { badge, heading, hiddenByAcls, key, meter, nothing, search, table } from "./widgets.js";
import { number, percent } from "./words.js";

/** @typedef {import("./api.js").Queue} Queue */

const PREFIX = "yarn.scheduler.capacity.";
const PAGE = 200;

/** @type {import("./main.js").View} */
export const queuesView = {
  feeds: () => ({ queues: "queues" }),

  render({ choices }, { queues }) {
    if (!queues) {
      return [];
    }
    const word = (choices.q ?? "").trim().toLowerCase();
    const found = queues.queues.filter((queue) =>
      [queue.path, queue.policy?.name, ...queue.rules.map((rule) => `${rule.name} ${rule.value}`)]
        .join(" ")
        .toLowerCase()
        .includes(word),
    );
    const shown = found.slice(0, Number(choices.limit) || PAGE);
    return [
      heading(
        "Queues",
        `Policies and rules in force, and the keys that set them (${queues.source}).`,
        search("Search queue, policy or rule", choices.q),
      ),
      el(
        "section.card",
        {},
        shown.length === 0
          ? nothing("No queue matches.")
          : table(
              "queues",
              ["Queue", "Share of each partition", "#Applications", "Policy", "Rules"],
              shown.map(row),
            ),
        found.length > shown.length &&
          el(
            "p.footnote",
            {},
            `The first ${number(shown.length)} of ${number(found.length)}. `,
            el("a", { href: linkWith({ limit: String(shown.length + PAGE) }) }, "Show more"),
          ),
        el("p.footnote", {}, "A key that starts with … follows ", key(PREFIX)),
        hiddenByAcls(queues.hidden, "queue"),
      ),
    ];
  },
};

/** @param {Queue} queue */
function row(queue) {
  const { path, state, applications, partitions, policy, rules } = queue;
  const name = path.lastIndexOf(".") + 1;
  const depth = path.split(".").length - 1;
  return {
    key: path,
    cells: [
      el(
        "div.path",
        { style: `--depth: ${depth};` },
        el("span", {}, path.slice(0, name)),
        el("strong", {}, path.slice(name)),
        state !== "RUNNING" && badge(state.toLowerCase(), "warn"),
      ),
      [
        shares(queue, partitions.length > 0 ? "default" : ""),
        ...partitions.map((one) => shares(one, one.name)),
      ],
      number(applications),
      policy && [
        el("span.badge", { title: policy.class, "data-tone": "accent" }, policy.name),
        source(policy.key),
        ...Object.entries(policy.settings).map(([setting, value]) =>
          el("small", {}, `${setting} = ${value}`),
        ),
      ],
      rules.map((rule) =>
        el("div.rule", {}, badge(`${rule.name} = ${rule.value}`), source(rule.key)),
      ),
    ],
  };
}

/**
 * @param {import("./api.js").Shares} those
 * @param {string} partition its name, if it needs one
 */
function shares({ used, reserved, guaranteed, maximum }, partition) {
  return el(
    "div.shares",
    {},
    meter({ limit: maximum, measured: used, guarantee: guaranteed }),
    el(
      "small",
      {},
      partition && `${partition}: `,
      `${percent(used - (reserved ?? 0))} allocated, `,
      reserved !== undefined && reserved > 0 && `${percent(reserved)} reserved, `,
      `${percent(guaranteed)} guaranteed, ${percent(maximum)} at most`,
    ),
  );
}

/** @param {?string} full */
function source(full) {
  return el("small", { title: full }, full ? key(full.replace(PREFIX, "…")) : "Heddle's default");
}
