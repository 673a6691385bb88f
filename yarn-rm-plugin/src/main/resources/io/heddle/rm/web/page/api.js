// What the server sends, and the polling of it.

/**
 * @typedef {{count: number, containers: number, oldestMillis: number, byAge: number[]}} Sums
 * @typedef {{cause: string, title: string}} Cause
 * @typedef {Cause & {id: string, name: string, user: string, queue: string, ageMillis: number,
 *   containers: number, explanation: string}} Waiter
 * @typedef {Sums & {takenAt: number, hidden: number, matching: number, causes: (Cause & Sums)[],
 *   applications: Waiter[]}} Waiting
 * @typedef {Cause & {explanation: string, setting: ?string, node: ?string, ageMillis: number,
 *   count: number, master: boolean, priority: number, partition: string, policy: string,
 *   size: Record<string, number>}} Ask
 * @typedef {{id: string, name: string, user: string, queue: string, state: string, tags: string[],
 *   diagnostics: string, containers: number, asks: Ask[], moreAsks: number}} Application
 * @typedef {{takenAt: number, types: string[], countedTypes: number, columns: string[],
 *   rows: unknown[][]}} NodeRows
 * @typedef {{name: string, attributes: Record<string, string>, reservedFor: ?string, hidden: number,
 *   applications: {id: string, name: string, containers: number, memoryMb: number}[]}} NodeDetails
 * @typedef {{path: string, leaf: boolean, state: string, applications: number, used: number,
 *   guaranteed: number, maximum: number, policy?: {name: string, class: string, key: ?string},
 *   rules: {name: string, value: string, key: string}[]}} Queue
 * @typedef {{source: string, hidden: number, queues: Queue[]}} Queues
 * @typedef {{key: string, problem: string, consequence: string, fix: string}} Warning
 * @typedef {{version: ?string, user: string, takenAt: number, activeSince: number,
 *   metrics: Record<string, number>, notices: string[], warnings?: Warning[], moreWarnings?: number,
 *   settings?: {key: string, value: string, isDefault: boolean, description: string}[]}} Health
 * @typedef {{waiting?: Waiting, application?: Application, nodes?: NodeRows, node?: NodeDetails,
 *   queues?: Queues, health?: Health}} Data
 */

const LEAST_REST_MILLIS = 2000;

/** A large reply is fetched less often. */
const BYTES_PER_MILLI = 200;

/** One address that is fetched again and again, never twice at once. */
export class Feed {
  /** @type {unknown} */
  data;
  error = "";
  #dueAt = 0;
  #busy = false;
  #hasAnswered = false;

  /**
   * @param {string} url
   * @param {unknown} data what to show until the first reply
   */
  constructor(url, data) {
    this.url = url;
    this.data = data;
  }

  get isNew() {
    return this.#dueAt === 0;
  }

  /** @param {() => void} changed called after the reply, if one was due */
  async poll(changed) {
    if (this.#busy || performance.now() < this.#dueAt) {
      return;
    }
    this.#busy = true;
    let bytes = 0;
    try {
      bytes = await this.#fetch();
    } catch {
      this.error = "the ResourceManager does not answer";
    }
    this.#dueAt = performance.now() + Math.max(LEAST_REST_MILLIS, bytes / BYTES_PER_MILLI);
    this.#busy = false;
    changed();
  }

  /** @returns {Promise<number>} the size of the reply */
  async #fetch() {
    const reply = await fetch(this.url, { redirect: "manual" });
    // After a failover, or when a login has run out, only the page itself can follow Hadoop.
    if (reply.type === "opaqueredirect" && this.#hasAnswered) {
      location.reload();
    }
    const text = await reply.text();
    const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
    const json = isJson ? JSON.parse(text) : {};
    if (reply.ok && isJson) {
      this.data = json;
      this.error = "";
      this.#hasAnswered = true;
    } else if (reply.status === 401) {
      this.error = "you are not logged in; load the page again";
    } else {
      this.error = json.error ?? "this ResourceManager is not active, or has failed; see its log";
    }
    return text.length;
  }
}
