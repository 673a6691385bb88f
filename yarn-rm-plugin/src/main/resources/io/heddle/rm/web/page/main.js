// Shows the view that the address names, and keeps its data fresh.

import { Feed } from "./api.js";
import { applicationView } from "./application.js";
import { el, update } from "./dom.js";
import { healthView, verdictOn } from "./health.js";
import { nodesView } from "./nodes.js";
import { overviewView } from "./overview.js";
import { queuesView } from "./queues.js";
import { currentRoute, linkTo, linkWith } from "./route.js";
import { usageView } from "./usage.js";
import { waitingView } from "./waiting.js";
import { badge, nothing } from "./widgets.js";
import { duration, sentence } from "./words.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./api.js").Data} Data */
/**
 * @typedef {object} View
 * @property {(route: Route) => Partial<Record<keyof Data, string>>} feeds the addresses of its data
 * @property {(route: Route, data: Data) => import("./dom.js").Content[]} render
 */

const TICK_MILLIS = 250;

/** An older answer says nothing of the scheduler's health. */
const FRESH_MILLIS = 10_000;

/** The panel of a node that has left says so for this long. */
const FAREWELL_MILLIS = 5000;

/** @type {{page: string, title: string, view: View}[]} */
const TABS = [
  { page: "", title: "Overview", view: overviewView },
  { page: "waiting", title: "Waiting", view: waitingView },
  { page: "nodes", title: "Nodes", view: nodesView },
  { page: "queues", title: "Queues", view: queuesView },
  { page: "usage", title: "Usage", view: usageView },
  { page: "health", title: "Health", view: healthView },
];

const [tabs, status, age, pause, trouble, main] = [
  "tabs",
  "status",
  "age",
  "pause",
  "trouble",
  "view",
].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @type {Map<string, Feed>} By the field of the data that each fills. */
let feeds = new Map();
let route = currentRoute();
let paused = false;
let doubtShown = "";

function tab() {
  return TABS.find(({ page }) => page === route.page) ?? TABS[0];
}

function view() {
  return route.page === "waiting" && route.name ? applicationView : tab().view;
}

/** Follows a change of the address. */
function navigate() {
  const before = route;
  route = currentRoute();
  const samePage = before.page === route.page && before.name === route.name;
  const wanted = Object.entries({ health: "health", ...view().feeds(route) }).filter(
    ([, url]) => url,
  );
  const earlier = feeds;
  feeds = new Map(
    wanted.map(([field, url]) => {
      const old = feeds.get(field);
      // While a search is on its way, the last result stays.
      const meanwhile = samePage && old?.url.split("?")[0] === url.split("?")[0] ? old : undefined;
      return [field, old?.url === url ? old : new Feed(url, meanwhile)];
    }),
  );
  earlier.forEach((feed, field) => feeds.get(field) !== feed && feed.close());
  if (!samePage) {
    main.replaceChildren();
    main.focus();
    scrollTo(0, 0);
  }
  render();
  poll();
}

function poll() {
  for (const feed of feeds.values()) {
    if (feed.isNew || !(paused || document.hidden)) {
      feed.poll(render);
    }
  }
  // Silence brings no reply, so only the passing of time can show it.
  if ((doubt()?.text ?? "") === doubtShown) {
    renderState();
  } else {
    render();
  }
}

/** @returns {import("./api.js").Verdict | undefined} why nothing can be said of the scheduler's health */
function doubt() {
  const health = feeds.get("health");
  if (health?.error) {
    return { text: "No answer", tone: "bad" };
  }
  if (paused) {
    return { text: "Paused" };
  }
  return health && Date.now() - health.takenAt > FRESH_MILLIS
    ? { text: "Out of date", tone: "warn" }
    : undefined;
}

/** What the header says of the scheduler, and of how far the view can be trusted. */
function renderState() {
  const health = /** @type {Data["health"]} */ (feeds.get("health")?.data);
  const verdict = doubt() ?? (health && verdictOn(health));
  const current = [...feeds]
    .filter(([field, feed]) => field !== "node" || feed.status !== 404)
    .map(([, feed]) => feed);
  const failed = current.find((feed) => feed.error);
  const oldest = Math.min(...current.map((feed) => feed.takenAt).filter(Number.isFinite));
  const old = Number.isFinite(oldest) && duration(Date.now() - oldest);
  const why = failed && (health?.stalled && !doubt() ? "the scheduler is stalled" : failed.error);
  update(status, [verdict && badge(verdict.text, verdict.tone)]);
  update(age, [old && `Data from ${old} ago`]);
  update(trouble, [
    why
      ? el("p", {}, sentence(why), Boolean(failed.data) && " What you see is out of date.")
      : paused && el("p.mild", {}, "Paused. What you see is out of date."),
  ]);
}

function render() {
  /** @type {Data} */
  const data = Object.fromEntries([...feeds].map(([field, feed]) => [field, feed.data]));
  const loading = [...feeds.values()].some((feed) => feed.isNew && !feed.data);
  data.doubt = doubt();
  doubtShown = data.doubt?.text ?? "";
  closePanelIfGone(data);
  document.title = `${tab().title} · Heddle`;
  update(
    tabs,
    TABS.map((one) =>
      el("a", { href: linkTo(one.page), "aria-current": one === tab() && "page" }, one.title),
    ),
  );
  renderState();
  update(main, [
    ...view().render(route, data),
    loading && nothing("", "Waiting for the ResourceManager…"),
  ]);
}

/** @param {Data} data */
function closePanelIfGone({ nodes }) {
  const name = route.choices.node;
  if (name && nodes && !nodes.rows.some(([one]) => one === name)) {
    setTimeout(() => {
      if (route.choices.node === name) {
        history.replaceState(null, "", linkWith({ node: "" }));
        navigate();
      }
    }, FAREWELL_MILLIS);
  }
}

addEventListener("hashchange", navigate);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);

main.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) {
    history.replaceState(null, "", linkWith({ q: target.value, limit: "" }));
    navigate();
  }
});

addEventListener("keydown", (event) => {
  const field = main.querySelector("input");
  if (event.key === "/" && field && event.target !== field) {
    event.preventDefault();
    field.focus();
  }
});

pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
  render();
});
main.addEventListener("click", ({ target }) => {
  const list = target instanceof HTMLButtonElement && target.closest(".copy")?.querySelector("pre");
  if (list) {
    // The clipboard's own API is only for HTTPS.
    getSelection()?.selectAllChildren(list);
    document.execCommand("copy");
  }
});

navigate();
setInterval(poll, TICK_MILLIS);
