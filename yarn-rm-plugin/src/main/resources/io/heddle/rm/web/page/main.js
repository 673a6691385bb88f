// Shows the view that the address names, and keeps its data fresh.

import { Feed } from "./api.js";
import { applicationView } from "./application.js";
import { el, update } from "./dom.js";
import { healthView, verdictOn } from "./health.js";
import { nodesView } from "./nodes.js";
import { overviewView } from "./overview.js";
import { queuesView } from "./queues.js";
import { currentRoute, linkTo, linkWith } from "./route.js";
import { waitingView } from "./waiting.js";
import { badge, nothing } from "./widgets.js";
import { sentence } from "./words.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./api.js").Data} Data */
/**
 * @typedef {object} View
 * @property {(route: Route) => Partial<Record<keyof Data, string>>} feeds the addresses of its data
 * @property {(route: Route, data: Data) => import("./dom.js").Content[]} render
 */

const TICK_MILLIS = 250;

/** @type {{page: string, title: string, view: View}[]} */
const TABS = [
  { page: "", title: "Overview", view: overviewView },
  { page: "waiting", title: "Waiting", view: waitingView },
  { page: "nodes", title: "Nodes", view: nodesView },
  { page: "queues", title: "Queues", view: queuesView },
  { page: "health", title: "Health", view: healthView },
];

const [tabs, status, pause, trouble, main] = ["tabs", "status", "pause", "trouble", "view"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

/** @type {Map<string, Feed>} By the field of the data that each fills. */
let feeds = new Map();
let route = currentRoute();
let paused = false;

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
  feeds = new Map(
    wanted.map(([field, url]) => {
      const old = feeds.get(field);
      // While a search is on its way, the last result stays.
      const meanwhile =
        samePage && old?.url.split("?")[0] === url.split("?")[0] ? old.data : undefined;
      return [field, old?.url === url ? old : new Feed(url, meanwhile)];
    }),
  );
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
}

function render() {
  /** @type {Data} */
  const data = Object.fromEntries([...feeds].map(([field, feed]) => [field, feed.data]));
  const failed = [...feeds.values()].find((feed) => feed.error);
  const loading = [...feeds.values()].some((feed) => feed.isNew && !feed.data);
  const verdict = feeds.get("health")?.error
    ? { text: "No answer", tone: "bad" }
    : data.health && verdictOn(data.health);
  document.title = `${tab().title} · Heddle`;
  update(
    tabs,
    TABS.map((one) =>
      el("a", { href: linkTo(one.page), "aria-current": one === tab() && "page" }, one.title),
    ),
  );
  update(status, [verdict && badge(verdict.text, verdict.tone)]);
  update(trouble, [
    failed &&
      el("p", {}, sentence(failed.error), Boolean(failed.data) && " What you see is out of date."),
  ]);
  update(main, [
    ...view().render(route, data),
    loading && nothing("", "Waiting for the ResourceManager…"),
  ]);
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
});

navigate();
setInterval(poll, TICK_MILLIS);
