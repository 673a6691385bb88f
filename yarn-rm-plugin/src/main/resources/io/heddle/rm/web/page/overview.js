// The cluster at a glance.

import { clusterOf, share, sum } from "./cluster.js";
import { el } from "./dom.js";
import { schedulerTile } from "./health.js";
import { nodesCard } from "./nodes.js";
import { linkTo } from "./route.js";
import { causesCard, longestCard } from "./waiting.js";
import { meter, tile } from "./widgets.js";
import { count, duration, number, percent, quantity, typeName } from "./words.js";

const LONGEST_SHOWN = 4;
const CAUSES_SHOWN = 8;

/** @type {import("./main.js").View} */
export const overviewView = {
  feeds: () => ({ waiting: `waiting?limit=${LONGEST_SHOWN}`, nodes: "nodes" }),

  render(_, { waiting, nodes, health, doubt }) {
    const cluster = nodes && clusterOf(nodes);
    return [
      el("h1.unseen", {}, "Overview"),
      el(
        "div.tiles",
        {},
        waiting && waitingTiles(waiting),
        cluster && resourceTiles(cluster),
        health && schedulerTile(health, doubt),
      ),
      waiting && el("div.columns", {}, causesCard(waiting, CAUSES_SHOWN), longestCard(waiting)),
      cluster && nodesCard(cluster, {}, { mostCards: 10, height: 380 }),
    ];
  },
};

/** @param {import("./api.js").Waiting} waiting */
function waitingTiles({
  count: applications,
  containers,
  hidden,
  oldestMillis,
  applications: [oldest],
}) {
  return [
    tile({
      label: "Applications waiting",
      value: number(applications),
      note: `for ${count(containers, "container")}${hidden > 0 ? ` · ${number(hidden)} more hidden` : ""}`,
      href: linkTo("waiting"),
    }),
    tile({
      label: "Longest wait",
      value: oldest ? duration(oldestMillis) : "None",
      note: oldest ? oldest.title : hidden > 0 ? "none of yours waits" : "nothing waits",
      href: linkTo(oldest ? `waiting/${oldest.id}` : "waiting"),
    }),
  ];
}

/** @param {import("./cluster.js").Cluster} cluster */
function resourceTiles(cluster) {
  return cluster.types.map((type, at) => {
    const total = sum(cluster, "total", at);
    const allocated = share(sum(cluster, "allocated", at), total);
    const measured = share(sum(cluster, "measured", at), total);
    const lent = share(sum(cluster, "lent", at), total);
    const reserved = share(sum(cluster, "reserved", at), total);
    const note = [
      at >= cluster.countedTypes && "not counted: see resource-calculator",
      reserved > 0 && `${percent(reserved)} reserved`,
      measured > 0 && `${percent(measured)} in use`,
      lent > 0 && `${percent(lent)} lent`,
    ];
    return (
      total > 0 &&
      tile(
        {
          label: `${typeName(type)} allocated`,
          value: percent(allocated),
          of: quantity(type, total),
          note: note.filter(Boolean).join(" · "),
          href: linkTo("nodes"),
        },
        meter({ allocated, measured }),
      )
    );
  });
}
