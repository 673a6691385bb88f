// Draws a square for each node on a canvas, which stays quick at 10,000 of them.

import { MARKS } from "./cluster.js";
import { el, update } from "./dom.js";
import { layOut } from "./map-layout.js";
import { percent } from "./words.js";

/** @typedef {import("./cluster.js").ClusterNode} ClusterNode */
/** @typedef {import("./map-layout.js").Square} Square */
/**
 * @typedef {object} MapModel
 * @property {ClusterNode[]} nodes
 * @property {(node: ClusterNode) => ?number} shareOf null if it is not measured
 * @property {string} measure what the shares are
 * @property {string} chosen a node's name
 * @property {(node: ClusterNode) => string} linkOf
 * @property {number} height what the map should fit into
 */

export const HEAT_STEPS = 5;
const MARGIN = 3;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class NodeMap extends HTMLElement {
  /** @type {MapModel | undefined} */
  #model;
  /** @type {import("./map-layout.js").Layout | undefined} */
  #layout;
  /** The name of the node under the pointer, or reached with the keys. */
  #pointed = "";
  #canvas = document.createElement("canvas");
  #ring = el("div.ring");
  #tip = el("div.tip", { role: "status" });
  #resized = new ResizeObserver(() => requestAnimationFrame(() => this.#draw()));

  get model() {
    return this.#model;
  }

  set model(model) {
    this.#model = model;
    this.#draw();
  }

  connectedCallback() {
    this.tabIndex = 0;
    this.setAttribute("role", "application");
    this.setAttribute(
      "aria-label",
      "Map of the nodes. The arrow keys move, and Enter opens a node.",
    );
    this.append(this.#canvas, this.#ring, this.#tip);
    this.#canvas.onpointermove = (event) => this.#point(this.#squareAt(event));
    this.#canvas.onpointerleave = () => this.#point(undefined);
    this.#canvas.onclick = (event) => this.#open(this.#squareAt(event));
    this.onblur = () => this.#point(undefined);
    this.addEventListener("keydown", (event) => this.#pressed(event));
    this.#resized.observe(this);
    this.#draw();
  }

  disconnectedCallback() {
    this.#resized.disconnect();
  }

  #draw() {
    const model = this.#model;
    const pen = this.clientWidth > 0 && this.#canvas.getContext("2d");
    if (!model || !pen) {
      return;
    }
    const layout = layOut(model.nodes, this.clientWidth - 2 * MARGIN, model.height);
    this.#layout = layout;
    this.#canvas.style.height = `${layout.height + MARGIN}px`;
    this.#canvas.width = this.clientWidth * devicePixelRatio;
    this.#canvas.height = (layout.height + MARGIN) * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(MARGIN, MARGIN);

    const style = getComputedStyle(this);
    const colours = Object.fromEntries(
      [
        "text",
        "muted",
        "track",
        "card",
        ...Object.keys(MARKS),
        ...Array.from({ length: HEAT_STEPS }, (_, step) => `heat${step}`),
      ].map((name) => [name, style.getPropertyValue(`--${name}`)]),
    );
    pen.textBaseline = "top";
    for (const { text, x, y, width, isPartition } of layout.labels) {
      pen.font = `${isPartition ? "600 12px" : "11px"} ${style.fontFamily}`;
      pen.fillStyle = isPartition ? colours.text : colours.muted;
      pen.fillText(text, x, y, width);
    }
    const side = layout.pitch - Math.ceil(layout.pitch / 10);
    for (const square of layout.squares) {
      drawSquare(pen, square, side, model.shareOf(square.node), colours);
    }
    const chosen = this.#squareOf(model.chosen);
    if (chosen) {
      pen.strokeStyle = colours.text;
      pen.lineWidth = 2;
      pen.strokeRect(chosen.x - 1, chosen.y - 1, side + 2, side + 2);
    }
    this.#point(this.#squareOf(this.#pointed));
  }

  /** @param {string} name */
  #squareOf(name) {
    return name ? this.#layout?.squares.find((square) => square.node.name === name) : undefined;
  }

  /** @param {MouseEvent} event */
  #squareAt({ offsetX, offsetY }) {
    const pitch = this.#layout?.pitch ?? 0;
    const within = (/** @type {number} */ offset) => offset >= MARGIN && offset < MARGIN + pitch;
    return this.#layout?.squares.find(({ x, y }) => within(offsetX - x) && within(offsetY - y));
  }

  /** @param {Square | undefined} square */
  #point(square) {
    this.#pointed = square?.node.name ?? "";
    this.classList.toggle("pointing", Boolean(square));
    if (!square || !this.#model || !this.#layout) {
      update(this.#tip, []);
      return;
    }
    const { node, x, y } = square;
    const share = this.#model.shareOf(node);
    const marks = Object.values(MARKS)
      .filter((mark) => mark.has(node))
      .map((mark) => mark.label);
    update(this.#tip, [
      el("strong", {}, node.name),
      el("span", {}, [node.rack, ...marks].join(" · ")),
      el("span", {}, `${this.#model.measure}: ${share === null ? "not measured" : percent(share)}`),
    ]);
    const left = Math.max(0, Math.min(x - 16, this.clientWidth - this.#tip.offsetWidth));
    this.#tip.style.cssText = `left: ${left}px; top: ${y - 6}px`;
    this.#ring.style.cssText = `left: ${x}px; top: ${y}px; width: ${this.#layout.pitch + 5}px`;
  }

  /** @param {Square | undefined} square */
  #open(square) {
    if (square && this.#model) {
      location.hash = this.#model.linkOf(square.node);
    }
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const squares = this.#layout?.squares ?? [];
    const from = this.#squareOf(this.#pointed || (this.#model?.chosen ?? ""));
    const arrow = ARROWS[event.key];
    if (event.key === "Enter") {
      this.#open(from);
    } else if (arrow && !event.altKey && !event.metaKey) {
      event.preventDefault();
      this.#point(from ? neighbour(squares, from, arrow) : squares[0]);
      this.#ring.scrollIntoView({ block: "nearest" });
    }
  }
}

customElements.define("node-map", NodeMap);

/** @param {MapModel} model */
export function nodeMap(model) {
  return Object.assign(new NodeMap(), { model });
}

/**
 * Each mark has a shape as well as a colour.
 *
 * @param {CanvasRenderingContext2D} pen
 * @param {Square} square
 * @param {number} side
 * @param {?number} share
 * @param {Record<string, string>} colours
 */
function drawSquare(pen, { node, x, y }, side, share, colours) {
  const fill = (/** @type {string} */ colour, inset = 0) => {
    pen.fillStyle = colours[colour];
    pen.beginPath();
    pen.roundRect(
      x + inset,
      y + inset,
      side - 2 * inset,
      side - 2 * inset,
      Math.floor((side - 2 * inset) / 7),
    );
    pen.fill();
  };
  const edge = Math.ceil(side / 14);
  if (MARKS.empty.has(node)) {
    fill("empty");
    fill("card", edge);
  } else if (MARKS.down.has(node)) {
    fill("down");
    pen.fillStyle = colours.card;
    pen.fillRect(x + side / 5, y + side / 2 - edge / 2, side * 0.6, edge);
  } else {
    fill(
      share === null ? "track" : `heat${Math.min(HEAT_STEPS - 1, Math.floor(share * HEAT_STEPS))}`,
    );
  }
  if (MARKS.reserved.has(node)) {
    const leg = side < 9 ? side : side * 0.7;
    pen.fillStyle = colours.reserved;
    pen.fill(new Path2D(`M${x + side} ${y}v${leg}l${-leg} ${-leg}z`));
  }
  if (MARKS.lent.has(node)) {
    pen.fillStyle = colours.lent;
    pen.fillRect(x, y + side - Math.ceil(side / 4), side, Math.ceil(side / 4));
  }
}

/**
 * The nearest square in a direction, or the same one at the edge.
 *
 * @param {Square[]} squares
 * @param {Square} from
 * @param {[number, number]} direction
 */
function neighbour(squares, from, [dx, dy]) {
  let best = from;
  let least = Infinity;
  for (const square of squares) {
    const along = (square.x - from.x) * dx + (square.y - from.y) * dy;
    const aside = Math.abs((square.x - from.x) * dy + (square.y - from.y) * dx);
    if (along > 0 && along + 4 * aside < least) {
      best = square;
      least = along + 4 * aside;
    }
  }
  return best;
}
