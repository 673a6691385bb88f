// One application, and why each of its asks waits.

import { el } from "./dom.js";
import { hasEnded, historyCards } from "./job-history.js";
import { linkTo } from "./route.js";
import { age, applicationLink } from "./waiting.js";
import { badge, facts, heading, hiddenByAcls, key, nothing, table } from "./widgets.js";
import { count, sentence, size } from "./words.js";

/** @type {import("./main.js").View} */
export const applicationView = {
  feeds: ({ name }) => ({ application: `waiting/${encodeURIComponent(name)}` }),

  render(_, { application: app }) {
    const back = el("a.back", { href: linkTo("waiting") }, "← All waiting");
    if (!app) {
      return [back];
    }
    return [
      back,
      heading(
        app.name.trim() || app.id,
        app.id,
        el("a.button", { href: `../cluster/app/${app.id}` }, "Open in Hadoop's pages"),
      ),
      el(
        "section.card",
        {},
        facts([
          ["State", sentence(app.state.toLowerCase()).slice(0, -1)],
          ["User", app.user],
          ["Queue", el("a", { href: linkTo("queues", { q: app.queue }) }, app.queue)],
          ["Waits for", !hasEnded(app) && count(app.containers, "container")],
          ["Tags", app.tags.length > 0 && app.tags.map((tag) => badge(tag))],
        ]),
      ),
      ...app.asks.map(askCard),
      app.moreAsks > 0 &&
        el("p.footnote", {}, `Not shown: ${count(app.moreAsks, "less urgent ask")}.`),
      app.asks.length === 0 &&
        (!hasEnded(app) || Boolean(app.diagnostics)) &&
        el(
          "section.card",
          { "data-key": "none" },
          hasEnded(app)
            ? el("header", {}, el("h2", {}, "Diagnostics"))
            : nothing("The scheduler has no ask of this application waiting."),
          app.diagnostics && el("pre", {}, app.diagnostics),
        ),
      ...historyCards(app),
    ];
  },
};

/** @param {import("./api.js").Ask} ask */
function askCard(ask) {
  const what = ask.master ? "An ApplicationMaster" : count(ask.count, "container");
  return el(
    "section.card.ask",
    {},
    el(
      "header",
      {},
      el(
        "h2",
        {},
        ask.count === 0 ? "Admission to its queue" : `${what} of ${size(Object.entries(ask.size))}`,
      ),
      age(ask.ageMillis),
    ),
    el("div.cause", {}, el("h3", {}, ask.title), el("p", {}, sentence(ask.explanation))),
    facts([
      ["Priority", String(ask.priority)],
      ["Policy", ask.policy],
      ["Partition", ask.partition || "default"],
      [
        "Node",
        ask.node &&
          el(
            "a",
            {
              href: linkTo("nodes", { q: ask.node, node: ask.node.includes(":") ? ask.node : "" }),
            },
            ask.node,
          ),
      ],
      ["What would change it", ask.advice && key(ask.advice.text)],
    ]),
    ask.holders && holders(ask.holders),
  );
}

/** @param {import("./api.js").Holders} those */
function holders({ users, applications, more, hidden }) {
  return el(
    "div.holders",
    {},
    el("h3", {}, "Who holds the room"),
    users.length > 1 &&
      el(
        "p.footnote",
        {},
        users
          .map(
            (one) =>
              `${one.user}: ${size(Object.entries(one.holds))} in ${count(one.applications, "application")}`,
          )
          .join(" · "),
      ),
    applications.length > 0 &&
      table(
        "holding",
        ["Application", "User and queue", "Holds"],
        applications.map((app) => ({
          key: app.id,
          cells: [
            [applicationLink(app), el("small", {}, app.id)],
            [app.user, el("small", {}, app.queue)],
            [
              size(Object.entries(app.holds)),
              el(
                "small",
                {},
                [app.masterAlone && "only its ApplicationMaster", app.waits && "wants more"]
                  .filter(Boolean)
                  .join(", "),
              ),
            ],
          ],
        })),
      ),
    more > 0 && el("p.footnote", {}, `Not shown: ${count(more, "smaller application")}.`),
    hiddenByAcls(hidden, "application"),
  );
}
