// The nodes as objects, their sums, and the ways to measure and pick them.

/**
 * Amounts have one number for each resource type; what is measured has memory and vcores.
 *
 * @typedef {{name: string, rack: string, partition: string, state: string, containers: number,
 *   total: number[], allocated: number[], reserved: ?number[], lent: ?number[],
 *   measured: ?number[], reason: ?string}} ClusterNode
 * @typedef {{types: string[], countedTypes: number, nodes: ClusterNode[]}} Cluster
 * @typedef {{label: string, of: (node: ClusterNode, cluster: Cluster) => ?number}} Measure
 */

/** @type {Record<string, Measure>} Shares of a node, by the choice "by" of the address. */
export const MEASURES = {
  "": {
    label: "Allocated",
    of: (node, { countedTypes }) =>
      Math.max(
        ...node.allocated.slice(0, countedTypes).map((held, type) => share(held, node.total[type])),
      ),
  },
  memory: {
    label: "Memory in use",
    of: ({ measured, total }) => measured && share(measured[0], total[0]),
  },
  cpu: {
    label: "CPU in use",
    of: ({ measured, total }) => measured && share(measured[1], total[1]),
  },
};

/** @type {Record<string, {label: string, has: (node: ClusterNode) => boolean}>} */
export const MARKS = {
  empty: { label: "Empty", has: (node) => node.state === "empty" },
  reserved: { label: "Reserved", has: (node) => node.reserved !== null },
  lent: { label: "Lending", has: (node) => node.lent !== null },
  down: {
    label: "Out of service",
    has: (node) => node.state !== "running" && node.state !== "empty",
  },
};

const IN_ORDER = new Intl.Collator("en", { numeric: true }).compare;

/** @type {WeakMap<import("./api.js").NodeRows, Cluster>} */
const parsed = new WeakMap();

/**
 * @param {import("./api.js").NodeRows} reply
 * @returns {Cluster} with the nodes in the order of partition, rack and name
 */
export function clusterOf(reply) {
  let cluster = parsed.get(reply);
  if (!cluster) {
    const nodes = reply.rows.map(
      (row) =>
        /** @type {ClusterNode} */ (
          Object.fromEntries(reply.columns.map((column, at) => [column, row[at]]))
        ),
    );
    nodes.sort(
      (one, other) =>
        IN_ORDER(one.partition, other.partition) ||
        IN_ORDER(one.rack, other.rack) ||
        IN_ORDER(one.name, other.name),
    );
    cluster = { types: reply.types, countedTypes: reply.countedTypes, nodes };
    parsed.set(reply, cluster);
  }
  return cluster;
}

/**
 * @param {Cluster} cluster
 * @param {"total" | "allocated" | "reserved" | "lent" | "measured"} amounts
 * @param {number} type
 */
export function sum({ nodes }, amounts, type) {
  return nodes.reduce((all, node) => all + (node[amounts]?.[type] ?? 0), 0);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  return whole > 0 ? part / whole : 0;
}
