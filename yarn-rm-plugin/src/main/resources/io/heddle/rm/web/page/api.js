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
 *   size: Record<string, number>, advice?: Advice, holders?: Holders}} Ask
 * @typedef {{text: string, present: ?string, value: ?string, also: Record<string, string>}} Advice
 * @typedef {{id: string, name: string, user: string, queue: string, masterAlone: boolean,
 *   waits: boolean, holds: Record<string, number>}} Holder
 * @typedef {{hidden: number, more: number, applications: Holder[],
 *   users: {user: string, applications: number, holds: Record<string, number>}[]}} Holders
 * @typedef {{id: string, name: string, user: string, queue: string, state: string, tags: string[],
 *   diagnostics: string, containers: number, asks: Ask[], moreAsks: number,
 *   usage: ?(JobUse & {caveat: string})}} Application
 * @typedef {{allocatedMbSeconds: number, measuredMbSeconds: number, usedMbSeconds: ?number,
 *   wastedMbSeconds: ?number, allocatedVcoreSeconds: number, usedCpuSeconds: ?number,
 *   allocatedGpuSeconds: number}} Totals
 * @typedef {{role: string, mb: number, vcores: number, gpus: number, runs: number,
 *   containers: number, peakMb: ?number, peakCpus: ?number, advisedMb: ?number, advice: string,
 *   settings: Record<string, string>}} SizeUse
 * @typedef {Totals & {id: string, name: string, user: string, queue: string, state: string,
 *   submittedAt: number, countedSince: number, endedAt: ?number, recovered: boolean,
 *   localBytes: ?number, waitedSeconds: number, waits: (Cause & {seconds: number})[],
 *   preempted: {containers: number, masters: number, mbSeconds: number}, sizes: SizeUse[]}} JobUse
 * @typedef {Totals & {user?: string, queue?: string, applications: number}} UseSum
 * @typedef {{count: number, hidden: number, matching: number, caveat: string, total: Totals,
 *   users: UseSum[], queues: UseSum[], applications: JobUse[]}} Usage
 * @typedef {{takenAt: number, types: string[], countedTypes: number, columns: string[],
 *   retired: number, rows: unknown[][]}} NodeRows
 * @typedef {{name: string, attributes: Record<string, string>, reservedFor: ?string, hidden: number,
 *   reserved?: Record<string, number>,
 *   applications: {id: string, name: string, containers: number, memoryMb: number}[]}} NodeDetails
 * @typedef {{used: number, reserved?: number, guaranteed: number, maximum: number}} Shares
 * @typedef {Shares & {path: string, leaf: boolean, state: string, applications: number,
 *   partitions: (Shares & {name: string})[], rules: {name: string, value: string, key: string}[],
 *   policy?: {name: string, class: string, key: ?string, settings: Record<string, string>}}} Queue
 * @typedef {{source: string, hidden: number, queues: Queue[]}} Queues
 * @typedef {{key: string, problem: string, consequence: string, fix: string}} Warning
 * @typedef {{version: ?string, user: string, takenAt: number, activeSince: number, stalled: boolean,
 *   metrics: Record<string, number>, notices: string[], warnings?: Warning[], moreWarnings?: number,
 *   settings?: {key: string, value: string, isDefault: boolean, description: string}[]}} Health
 * @typedef {{waiting?: Waiting, application?: Application, nodes?: NodeRows, node?: NodeDetails,
 *   queues?: Queues, usage?: Usage, health?: Health, doubt?: Verdict}} Data
 * @typedef {{text: string, tone?: string}} Verdict
 */

const LEAST_REST_MILLIS = 2000;

/** A large reply is fetched less often. */
const BYTES_PER_MILLI = 200;

/** A reply takes under a second, and two more if the scheduler's lock cannot be had. */
const PATIENCE_MILLIS = 5000;

/** A request is given up, and made anew, after so long. */
const TIMEOUT_MILLIS = 20_000;

const NO_ANSWER = "the ResourceManager does not answer";

/** One address that is fetched again and again, never twice at once. */
export class Feed {
  /** @type {unknown} */
  data;
  /** When the server took the data, by the browser's own clock. */
  takenAt = NaN;
  /** The HTTP status of the latest reply. */
  status = 0;
  #error = "";
  #dueAt = 0;
  #askedAt = NaN;
  #hasAnswered = false;
  #request = new AbortController();

  /**
   * @param {string} url
   * @param {Feed} [earlier] whose data to show until the first reply
   */
  constructor(url, earlier) {
    this.url = url;
    this.data = earlier?.data;
    this.takenAt = earlier?.takenAt ?? NaN;
  }

  get isNew() {
    return this.#dueAt === 0;
  }

  /** Empty while all is well. */
  get error() {
    return Date.now() - this.#askedAt > PATIENCE_MILLIS ? NO_ANSWER : this.#error;
  }

  /** Gives up the request that is under way, if any. */
  close() {
    this.#request.abort();
  }

  /** @param {() => void} changed called after the reply, if one was due */
  async poll(changed) {
    if (!Number.isNaN(this.#askedAt) || performance.now() < this.#dueAt) {
      return;
    }
    this.#askedAt = Date.now();
    this.#request = new AbortController();
    const timeout = setTimeout(() => this.close(), TIMEOUT_MILLIS);
    let bytes = 0;
    try {
      bytes = await this.#fetch();
    } catch {
      this.#error = NO_ANSWER;
    }
    clearTimeout(timeout);
    this.#dueAt = performance.now() + Math.max(LEAST_REST_MILLIS, bytes / BYTES_PER_MILLI);
    this.#askedAt = NaN;
    changed();
  }

  /** While no ResourceManager is active, Hadoop's redirect names no address. */
  async #leadsOn() {
    const signal = this.#request.signal;
    const followed = await fetch(this.url, { mode: "no-cors", signal }).catch(() => undefined);
    return !signal.aborted && followed?.status !== 307;
  }

  /** @returns {Promise<number>} the size of the reply */
  async #fetch() {
    const reply = await fetch(this.url, { redirect: "manual", signal: this.#request.signal });
    // After a failover, or when a login has run out, only the page itself can follow Hadoop.
    if (reply.type === "opaqueredirect" && this.#hasAnswered && (await this.#leadsOn())) {
      location.reload();
    }
    const text = await reply.text();
    const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
    const json = isJson ? JSON.parse(text) : {};
    this.status = reply.status;
    if (reply.ok && isJson) {
      this.data = json;
      const age = json.takenAt ? Number(reply.headers.get("Heddle-Time")) - json.takenAt : 0;
      this.takenAt = Date.now() - Math.max(0, age);
      this.#error = "";
      this.#hasAnswered = true;
    } else if (reply.status === 401) {
      this.#error = "you are not logged in; load the page again";
    } else {
      this.#error = json.error ?? "this ResourceManager is not active, or has failed; see its log";
    }
    return text.length;
  }
}
