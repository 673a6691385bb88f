package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.it.fixture.Browser;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The page in Chromium, by keyboard alone. Skipped where there is no Chromium. */
@Tag("every-version")
class PageBrowserTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String MISSPELT = "yarn.scheduler.capacity.multi-node-sorting.polcy";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          SimCluster.builder()
              .heddle()
              .web()
              .withoutExpiry()
              .set("hadoop.http.authentication.simple.anonymous.allowed", false)
              .set(MISSPELT, "pack"));

  private final SimCluster cluster = FIXTURE.sim();
  private Browser browser;
  private SimApp hostile;

  @BeforeEach
  void openWithTwoJobsWaiting(@TempDir Path profile) throws IOException {
    browser = new Browser(profile);

    cluster.startApp("default", "bob").allocate(anywhere(1, 9));
    hostile =
        cluster.submit(
            "ada",
            submission -> {
              submission.setApplicationName(MARKUP + "w".repeat(150));
              submission.setApplicationTags(Set.of("<b>tag</b>"));
            });
    hostile.register();
    hostile.allocate(anywhere(3, 10));
    cluster.addNodes(5, gb(8));
    browser.emulate(1300, "light");
    browser.open(cluster.web() + "heddle?user.name=ada");
    browser.awaitText(".longest", MARKUP);
  }

  @AfterEach
  void nothingFailedOrCameFromElsewhere() {
    if (browser != null) {
      browser.close();
      assertThat(browser.errors()).isEmpty();
      assertThat(browser.requested())
          .isNotEmpty()
          .allMatch(url -> url.startsWith(cluster.web() + "heddle"));
    }
  }

  @Test
  void aSearchLeadsToAnApplicationsAsksAndItsWordsStayText() {
    browser.tabTo("#tabs a[href='#/waiting']");
    browser.press("Enter");
    browser.awaitText(".waiters", "bob");
    browser.press("/");
    browser.type("<im");
    Await.until("the search", () -> !browser.text(".waiters").contains("bob"));
    browser.type("g");
    assertThat(browser.eval("location.hash")).as("the field kept the focus").endsWith("q=%3Cimg");

    browser.tabTo(".waiters a");
    browser.press("Enter");

    assertThat(browser.awaitText(".ask", "No node large enough")).contains("3 containers of 10 GB");
    assertThat(browser.text("main")).contains(MARKUP, "<b>tag</b>", hostile.id().toString());
    assertThat(browser.eval("document.querySelectorAll('main img, main b').length")).isEqualTo("0");

    cluster.addNodes(4, gb(16));
    hostile.await(3);
    browser.awaitText("main", "no ask of this application waiting");
  }

  @Test
  void usageSaysWhatIsUnknownAndLeadsToWhatAnEndedApplicationWaitedFor() {
    SimNode measured = cluster.nodes().get(0);
    SimUse.on(measured, System::currentTimeMillis, any -> 300);
    SimApp known = cluster.startApp("default", "eve");
    cluster.launch(fill(known, measured, 1, 8).get(0));
    cluster.launch(fill(cluster.startApp("default", "una"), cluster.nodes().get(1), 1, 8).get(0));
    browser.open(cluster.web() + "heddle/#/usage?q=una");
    assertThat(browser.awaitText(".users-of-memory", "una"))
        .contains("unknown")
        .doesNotContain("eve");

    browser.open(cluster.web() + "heddle/#/waiting/" + known.id());
    cluster.heartbeatUntil("advice", () -> browser.text("main").contains("MB would have done"));
    assertThat(browser.text("main")).contains("300 MB", "A JVM grows into its heap");

    hostile.finish();
    browser.open(cluster.web() + "heddle/#/usage?q=%3Cimg");
    browser.awaitText(".users-of-memory", MARKUP);
    browser.tabTo(".users-of-memory a");
    browser.press("Enter");
    assertThat(browser.awaitText("main", "What happened"))
        .contains("No node large enough")
        .doesNotContain("undefined", "NaN", "null");
    assertThat(browser.eval("document.querySelectorAll('main img, main b').length")).isEqualTo("0");
  }

  @Test
  void aFewNodesAreCardsAndManyAreAMapThatTheArrowKeysWalk() {
    browser.awaitText(".node-cards", cluster.nodes().get(4).id().toString());
    List<SimNode> nodes = cluster.nodes();
    cluster.addNodes(195, gb(8));
    browser.open(cluster.web() + "heddle/#/nodes");
    browser.awaitText("main", "200 nodes in ");

    browser.tabTo("node-map");
    browser.press("ArrowRight");
    browser.press("ArrowRight");
    browser.press("Enter");

    assertThat(browser.awaitText(".panel", nodes.get(1).id().toString()))
        .contains("Empty host", "0 of 8 GB");
    assertThat(
            browser.eval(
                "{ const map = document.querySelector('canvas');"
                    + " map.getContext('2d').getImageData(0, 0, map.width, map.height).data.some(Boolean) }"))
        .as("something is drawn")
        .isEqualTo("true");
  }

  @Test
  void everyViewFitsANarrowScreenInLightAndDark() {
    Map<String, String> views =
        Map.of(
            "",
            "Why they wait",
            "waiting",
            "All causes",
            "waiting/" + hostile.id(),
            "Waits for",
            "nodes",
            "5 nodes in",
            "queues",
            "Heddle's default",
            "usage",
            "most waste first",
            "health",
            MISSPELT);
    Set<String> backgrounds = new HashSet<>();
    for (String scheme : List.of("light", "dark")) {
      browser.emulate(360, scheme);
      views.forEach(
          (view, text) -> {
            browser.open(cluster.web() + "heddle/#/" + view);
            assertThat(browser.awaitText("main", text)).doesNotContain("undefined", "NaN", "null");
            assertThat(Integer.parseInt(browser.eval("document.documentElement.scrollWidth")))
                .as(view)
                .isLessThanOrEqualTo(360);
          });
      backgrounds.add(browser.eval("getComputedStyle(document.body).backgroundColor"));
    }
    assertThat(backgrounds).hasSize(2);
    assertThat(browser.text("#status")).isEqualTo("1 warning");
  }

  @Test
  void noTileClaimsHealthWithoutAFreshAnswer() throws IllegalAccessException {
    String tile = ".tile[href='#/health']";
    assertThat(browser.awaitText("#age", "Data from")).endsWith(" s ago");
    browser.hang(true);
    browser.awaitText(tile, "No answer");
    assertThat(browser.text("#trouble")).contains("does not answer", "out of date");
    assertThat(Integer.parseInt(browser.text("#age").replaceAll("\\D", "")))
        .isGreaterThanOrEqualTo(5);
    browser.hang(false);
    browser.awaitText(tile, "last pass");

    Lock lock = (Lock) FieldUtils.readField(cluster.scheduler(), "writeLock", true);
    lock.lock();
    try {
      browser.awaitText(tile, "Stalled");
    } finally {
      lock.unlock();
    }

    browser.eval("document.getElementById('pause').click()");
    assertThat(browser.awaitText(tile, "Paused")).doesNotContain("last pass");
    assertThat(browser.eval("getComputedStyle(document.getElementById('trouble')).position"))
        .isEqualTo("sticky");
  }

  @Test
  void thePanelOfANodeThatLeavesSaysSoAndCloses() {
    SimNode node = cluster.nodes().get(0);
    browser.open(cluster.web() + "heddle/#/nodes?node=" + node.id());
    browser.awaitText(".panel", "Empty host");
    cluster.remove(List.of(node));

    browser.awaitText(".panel", "no longer in the cluster");
    assertThat(browser.text("#trouble")).isEmpty();
    Await.until("the panel to close", () -> browser.eval("location.hash").equals("#/nodes"));
    browser.errors().removeIf(error -> error.contains("404"));
  }

  @Test
  void filteredHostsAndApplicationsCanBeCopied() {
    List<String> hosts =
        cluster.addNodes(30, gb(1)).stream()
            .peek(node -> node.reportHealth(false))
            .map(SimNode::host)
            .toList();
    browser.open(cluster.web() + "heddle/#/nodes?q=unhealthy&as=list");
    browser.awaitText(".copy button", "Copy 30 hosts");
    browser.eval("document.querySelector('.copy button').click()");
    assertThat(browser.eval("getSelection().toString()").lines()).containsExactlyElementsOf(hosts);

    browser.open(cluster.web() + "heddle/#/waiting?q=ada&as=list");
    assertThat(browser.awaitText(".copy pre", "application_")).isEqualTo("" + hostile.id());
    browser.open(cluster.web() + "heddle/#/waiting?cause=user-limit");
    assertThat(browser.awaitText(".chip[aria-current][data-key]", "User limit")).endsWith("0");
  }
}
