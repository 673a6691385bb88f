// One node: as a small card, and as a panel with what runs on it.

import { MARKS, share } from "./cluster.js";
import { el } from "./dom.js";
import { linkWith } from "./route.js";
import { applicationLink } from "./waiting.js";
import { badge, card, facts, hiddenByAcls, meter } from "./widgets.js";
import { amount, count, MEMORY, number, quantity, sentence, size, typeName } from "./words.js";

/** @typedef {import("./cluster.js").ClusterNode} ClusterNode */
/** @typedef {import("./cluster.js").Cluster} Cluster */

/**
 * @param {ClusterNode} node
 * @param {Cluster} cluster
 * @param {string} href
 * @param {boolean} chosen
 */
export function nodeCard(node, cluster, href, chosen) {
  return el(
    "a.node",
    { href, "data-key": node.name, "aria-current": chosen && "true" },
    el("strong", {}, node.name),
    el(
      "small",
      {},
      [node.partition, node.rack, count(node.containers, "container")].filter(Boolean).join(" · "),
    ),
    usage(node, cluster),
    el("div.marks", {}, marks(node, cluster)),
    node.reason && el("small.reason", {}, node.reason),
  );
}

/**
 * @param {ClusterNode} node
 * @param {Cluster} cluster
 * @param {import("./api.js").NodeDetails | undefined} details
 */
export function nodePanel(node, cluster, details) {
  const { applications = [], attributes = {}, reservedFor = null, hidden = 0 } = details ?? {};
  const named = Object.entries(attributes).map(([name, value]) => badge(`${name}=${value}`));
  const panel = card(
    node.name,
    el("a", { href: linkWith({ node: "" }) }, "Close"),
    el("div.node", {}, usage(node, cluster), el("div.marks", {}, marks(node, cluster))),
    facts([
      ["Why", node.reason],
      ["Rack", node.rack],
      ["Partition", node.partition || "default"],
      [
        "In use, as measured",
        node.measured
          ? `${amount(MEMORY, node.measured[0])}, ${amount("vcores", node.measured[1])}`
          : "not reported",
      ],
      ["Containers", number(node.containers)],
      ["Reserved for", reservedFor && applicationLink({ id: reservedFor, name: "" })],
      ["Reserved", details?.reserved && size(Object.entries(details.reserved))],
      ["Attributes", named.length > 0 && named],
    ]),
    el(
      "ul.running",
      {},
      applications.map((app) =>
        el(
          "li",
          { "data-key": app.id },
          applicationLink(app),
          el("small", {}, `${count(app.containers, "container")}, ${amount(MEMORY, app.memoryMb)}`),
        ),
      ),
    ),
    hiddenByAcls(hidden, "application"),
  );
  panel.classList.add("panel");
  return panel;
}

/**
 * A meter for each type that the node has.
 *
 * @param {ClusterNode} node
 * @param {Cluster} cluster
 */
function usage({ total, allocated, measured }, { types }) {
  return types.map((type, at) => {
    return (
      total[at] > 0 &&
      el(
        "div.usage",
        {},
        el("span", {}, typeName(type)),
        el("span", {}, `${quantity(type, allocated[at])} of ${quantity(type, total[at])}`),
        meter({
          allocated: share(allocated[at], total[at]),
          measured: share(measured?.[at] ?? 0, total[at]),
        }),
      )
    );
  });
}

/**
 * @param {ClusterNode} node
 * @param {Cluster} cluster
 */
function marks(node, { types, countedTypes }) {
  const write = (/** @type {number[]} */ amounts) =>
    size(types.slice(0, countedTypes).map((type, at) => [type, amounts[at]]));
  return [
    MARKS.empty.has(node) && badge("Empty host", "good"),
    MARKS.down.has(node) && badge(sentence(node.state).slice(0, -1), "bad"),
    node.reserved &&
      badge(node.reserved.length > 0 ? `Reserved for ${write(node.reserved)}` : "Reserved", "warn"),
    node.lent && badge(`Lends ${write(node.lent)}`, "lent"),
  ];
}
