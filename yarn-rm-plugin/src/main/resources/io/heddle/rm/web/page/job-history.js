// What one application has waited for, lost, held and used so far, or until it ended.

import { el } from "./dom.js";
import { totalTiles } from "./usage.js";
import { card, facts, key, nothing, table } from "./widgets.js";
import { MEMORY, amount, count, duration, memoryTime, number, percent, size } from "./words.js";

/** @typedef {import("./api.js").JobUse} JobUse */

/** @param {import("./api.js").Application} app */
export function hasEnded({ state }) {
  return ["FINISHED", "FAILED", "KILLED"].includes(state);
}

/** @param {import("./api.js").Application} app */
export function historyCards(app) {
  const usage = app.usage;
  if (!usage) {
    return [
      hasEnded(app) &&
        el(
          "section.card",
          { "data-key": "forgotten" },
          nothing(
            "Its waits and its use are not known here.",
            "It ended too long ago, or before this ResourceManager became active. The history log has them.",
          ),
        ),
    ];
  }
  return [
    waitsCard(usage),
    usage.sizes.length > 0 && totalTiles(usage),
    usage.sizes.length > 0 &&
      card(
        "Sizes, over all known runs of this job",
        undefined,
        table("sizes", ["Containers", "Peak", "Advice"], usage.sizes.map(sizeRow)),
        el("p.footnote", {}, usage.caveat),
      ),
  ];
}

/** @param {number} seconds */
function span(seconds) {
  return seconds > 0 && seconds < 1 ? "under 1 s" : duration(seconds * 1000);
}

/** @param {JobUse} usage */
function waitsCard({ waits, waitedSeconds, preempted, ...usage }) {
  const { containers, masters, mbSeconds } = preempted;
  return card(
    usage.endedAt === null ? "So far" : "What happened",
    undefined,
    facts([
      ["Submitted", new Date(usage.submittedAt).toLocaleString()],
      ["Ended", usage.endedAt !== null && new Date(usage.endedAt).toLocaleString()],
      ["Waited for containers", span(waitedSeconds)],
      [
        "Preempted",
        containers === 0
          ? "nothing"
          : `${count(containers, "container")}${masters > 0 ? `, with ${count(masters, "ApplicationMaster")},` : ""} after ${memoryTime(mbSeconds)}`,
      ],
      ["On local disks", usage.localBytes !== null && amount(MEMORY, usage.localBytes / 2 ** 20)],
    ]),
    waits.length > 0 &&
      table(
        "waits",
        ["Cause", "#Waited", "#Share"],
        waits.map(({ cause, title, seconds }) => ({
          key: cause,
          cells: [title, span(seconds), percent(seconds / waitedSeconds)],
        })),
      ),
    usage.recovered &&
      el(
        "p.footnote",
        {},
        `This ResourceManager took it over at ${new Date(usage.countedSince).toLocaleString()}. Earlier waits and losses are in the history log.`,
      ),
  );
}

/** @param {import("./api.js").SizeUse} use */
function sizeRow({ role, mb, vcores, gpus, runs, containers, peakMb, peakCpus, ...use }) {
  const amounts = size([
    [MEMORY, mb],
    ["vcores", vcores],
    ["yarn.io/gpu", gpus],
  ]);
  return {
    key: `${role} ${mb} ${vcores} ${gpus}`,
    cells: [
      [`${role}: ${amounts}`, el("small", {}, `${number(containers)} in ${count(runs, "run")}`)],
      peakMb === null
        ? "unknown"
        : [amount(MEMORY, peakMb), el("small", {}, count(peakCpus ?? 0, "processor"))],
      [
        ...Object.entries(use.settings).map(([name, value]) =>
          el("div", {}, key(`${name}=${value}`)),
        ),
        el("small", {}, use.advice),
      ],
    ],
  };
}
