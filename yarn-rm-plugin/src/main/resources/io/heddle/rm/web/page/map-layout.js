// Places one square for each node: partitions under each other, and in each a block for each rack.

/** @typedef {import("./cluster.js").ClusterNode} ClusterNode */
/** @typedef {{node: ClusterNode, x: number, y: number}} Square */
/** @typedef {{text: string, x: number, y: number, width: number, isPartition: boolean}} Label */
/** @typedef {{squares: Square[], labels: Label[], pitch: number, height: number}} Layout */

const SMALLEST_PITCH = 5;
const LARGEST_PITCH = 34;
const PARTITION_LABEL_HEIGHT = 24;
const RACK_LABEL_HEIGHT = 16;
const LEAST_LABELLED_WIDTH = 72;

/**
 * Takes the largest squares that fit the height, or else the smallest that can be seen.
 *
 * @param {ClusterNode[]} nodes in the order of partition and rack
 * @param {number} width
 * @param {number} height
 * @returns {Layout}
 */
export function layOut(nodes, width, height) {
  const partitions = runsOf(nodes, "partition").map((run) => runsOf(run, "rack"));
  const withoutGaps = Math.floor(Math.sqrt((width * height) / nodes.length));
  for (let pitch = Math.min(LARGEST_PITCH, withoutGaps); ; pitch--) {
    const layout = place(partitions, width, Math.max(SMALLEST_PITCH, pitch));
    if (layout.height <= height || pitch <= SMALLEST_PITCH) {
      return layout;
    }
  }
}

/**
 * @param {ClusterNode[][][]} partitions
 * @param {number} width
 * @param {number} pitch from one square to the next
 * @returns {Layout}
 */
function place(partitions, width, pitch) {
  /** @type {Layout} */
  const layout = { squares: [], labels: [], pitch, height: 0 };
  const gap = Math.ceil(pitch * 0.6);
  // All blocks are equally wide, so that they stand in columns. A lone rack takes the whole width.
  const typical = partitions.flat(2).length / partitions.flat().length;
  const wanted = Math.ceil(Math.sqrt(typical * 1.6)) * pitch + gap;
  const mostRacks = Math.max(...partitions.map((racks) => racks.length));
  const across = Math.max(1, Math.min(mostRacks, Math.floor((width + gap) / wanted)));
  const step = (width + gap) / across;
  const columns = Math.max(1, Math.floor((step - gap) / pitch));
  const top = columns * pitch >= LEAST_LABELLED_WIDTH ? RACK_LABEL_HEIGHT : 0;
  for (const racks of partitions) {
    if (partitions.length > 1) {
      layout.labels.push({
        text: racks[0][0].partition || "default partition",
        x: 0,
        y: layout.height + 6,
        width,
        isPartition: true,
      });
      layout.height += PARTITION_LABEL_HEIGHT;
    }

    let y = 0;
    racks.forEach((rack, at) => {
      const x = Math.round((at % across) * step);
      y = x === 0 ? layout.height + top : y;
      if (top > 0) {
        layout.labels.push({
          text: rack[0].rack,
          x,
          y: y - top,
          width: columns * pitch,
          isPartition: false,
        });
      }
      rack.forEach((node, slot) =>
        layout.squares.push({
          node,
          x: x + (slot % columns) * pitch,
          y: y + Math.floor(slot / columns) * pitch,
        }),
      );
      layout.height = Math.max(layout.height, y + Math.ceil(rack.length / columns) * pitch + gap);
    });
  }
  return layout;
}

/**
 * @param {ClusterNode[]} nodes
 * @param {"partition" | "rack"} field
 * @returns {ClusterNode[][]} the runs of nodes that agree in the field
 */
function runsOf(nodes, field) {
  /** @type {ClusterNode[][]} */
  const runs = [];
  nodes.forEach((node, at) => {
    if (at === 0 || node[field] !== nodes[at - 1][field]) {
      runs.push([]);
    }
    runs[runs.length - 1].push(node);
  });
  return runs;
}
