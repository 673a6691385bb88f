// The nodes: a card each while they are few, and otherwise a map.

import { clusterOf, MARKS, MEASURES } from "./cluster.js";
import { el } from "./dom.js";
import { nodeCard, nodePanel } from "./node-details.js";
import { HEAT_STEPS, nodeMap } from "./node-map.js";
import { linkTo } from "./route.js";
import { card, chip, copyable, heading, nothing, search, table } from "./widgets.js";
import { count, number } from "./words.js";

/** @typedef {import("./cluster.js").Cluster} Cluster */
/** @typedef {import("./route.js").Choices} Choices */

const MOST_ROWS = 500;

/** @type {import("./main.js").View} */
export const nodesView = {
  feeds: ({ choices }) => ({
    nodes: "nodes",
    node: choices.node && `nodes/${encodeURIComponent(choices.node)}`,
  }),

  render({ choices }, { nodes, node: details }) {
    if (!nodes) {
      return [];
    }
    const cluster = clusterOf(nodes);
    const racks = new Set(cluster.nodes.map((node) => node.rack)).size;
    const chosen = cluster.nodes.find((node) => node.name === choices.node);
    return [
      heading(
        "Nodes",
        `${count(cluster.nodes.length, "node")} in ${count(racks, "rack")}${troubles(cluster)}.${nodes.retired > 0 ? ` Not shown: ${number(nodes.retired)} shut down, decommissioned or replaced.` : ""}`,
        search("Search name, rack, partition or state", choices.q),
      ),
      el(
        "div.with-panel",
        {},
        nodesCard(cluster, choices, { mostCards: 24, height: Math.max(360, innerHeight - 280) }),
        chosen ? nodePanel(chosen, cluster, details) : choices.node && farewell(choices.node),
      ),
    ];
  },
};

/** @param {Cluster} cluster */
function troubles({ nodes }) {
  const states = nodes
    .filter(MARKS.down.has)
    .map((node) => node.state)
    .sort();
  const counts = [...new Set(states)].map(
    (state) => `${number(states.filter((one) => one === state).length)} ${state}`,
  );
  return counts.length > 0 ? `, of them ${counts.join(", ")}` : "";
}

/** @param {string} name */
function farewell(name) {
  const panel = card(name, null, nothing("This node is no longer in the cluster."));
  panel.classList.add("panel");
  return panel;
}

/**
 * @param {import("./cluster.js").ClusterNode[]} nodes
 * @param {(node: {name: string}) => string} linkOf
 */
function nodeList(nodes, linkOf) {
  return el(
    "div",
    { "data-key": "list" },
    copyable([...new Set(nodes.map((node) => node.name.replace(/:\d+$/, "")))], "host"),
    table(
      "hosts",
      ["Node", "Rack", "State", "#Containers", "Why"],
      nodes.slice(0, MOST_ROWS).map((node) => ({
        key: node.name,
        cells: [
          el("a", { href: linkOf(node) }, node.name),
          node.rack,
          node.state,
          number(node.containers),
          node.reason,
        ],
      })),
    ),
    nodes.length > MOST_ROWS &&
      el(
        "p.footnote",
        {},
        `The table has the first ${number(MOST_ROWS)}, and the list above it all.`,
      ),
  );
}

/**
 * Its links lead to the page of the nodes, wherever it stands.
 *
 * @param {Cluster} cluster
 * @param {Choices} choices q, show, by and as say which nodes are shown and how; node is the open one
 * @param {{mostCards: number, height: number}} room
 */
export function nodesCard(cluster, choices, { mostCards, height }) {
  const link = (/** @type {Choices} */ changes) => linkTo("nodes", { ...choices, ...changes });
  const linkOf = (/** @type {{name: string}} */ { name }) => link({ node: name });
  const words = (choices.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const found = cluster.nodes.filter((node) =>
    words.every((word) =>
      `${node.name} ${node.rack} ${node.partition} ${node.state}`.toLowerCase().includes(word),
    ),
  );
  const shown = Object.hasOwn(MARKS, choices.show) ? found.filter(MARKS[choices.show].has) : found;
  const measure = MEASURES[Object.hasOwn(MEASURES, choices.by) ? choices.by : ""];
  const asList = choices.as === "list";
  const asMap = shown.length > mostCards;

  const marks = el(
    "nav.chips",
    { "aria-label": "Show only" },
    Object.entries(MARKS).map(([name, { label, has }]) =>
      chip(
        link({ show: choices.show === name ? "" : name }),
        choices.show === name,
        el(`i.${name}`),
        label,
        el("b", {}, number(found.filter(has).length)),
      ),
    ),
    chip(link({ as: asList ? "" : "list" }), asList, "As a list"),
  );
  const result = card(
    shown.length === cluster.nodes.length ? "All nodes" : count(shown.length, "node"),
    marks,
    shown.length === 0 &&
      nothing(cluster.nodes.length === 0 ? "No node has joined yet." : "No node matches."),
    asList
      ? nodeList(shown, linkOf)
      : asMap
        ? nodeMap({
            nodes: shown,
            shareOf: (node) => measure.of(node, cluster),
            measure: measure.label,
            chosen: choices.node ?? "",
            linkOf,
            height,
          })
        : el(
            "div.node-cards",
            {},
            shown.map((node) => nodeCard(node, cluster, linkOf(node), node.name === choices.node)),
          ),
    shown.length > 0 &&
      !asList &&
      el("footer", {}, asMap ? mapLegend(measure, link) : cardLegend()),
  );
  result.dataset.key = "nodes";
  return result;
}

/**
 * @param {import("./cluster.js").Measure} measure
 * @param {(changes: Choices) => string} link
 */
function mapLegend(measure, link) {
  return [
    el(
      "nav.segments",
      { "aria-label": "Colour by" },
      Object.entries(MEASURES).map(([by, one]) => chip(link({ by }), one === measure, one.label)),
    ),
    el(
      "ul.legend",
      {},
      el(
        "li.scale",
        {},
        "0%",
        Array.from({ length: HEAT_STEPS }, (_, step) => el(`i.heat${step}`)),
        "100%",
      ),
      measure !== MEASURES[""] && el("li", {}, el("i.track"), "not measured"),
    ),
  ];
}

function cardLegend() {
  return el(
    "ul.legend",
    {},
    el("li", {}, el("i.allocated"), "allocated"),
    el("li", {}, el("i.measured"), "in use, as measured"),
  );
}
