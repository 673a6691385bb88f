package io.heddle.tools.check;

import java.util.List;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;

/** What an operator may get wrong, each with the key to blame and words that the report needs. */
final class Mistakes {
  static final String SCHEDULER = "yarn.resourcemanager.scheduler.class";
  static final String PROCESSORS = "yarn.resourcemanager.application-master-service.processors";
  static final String RM_OPPORTUNISTIC =
      "yarn.resourcemanager.opportunistic-container-allocation.enabled";
  static final String ADDRESS = "yarn.resourcemanager.scheduler.address";
  static final String PROXY = "yarn.nodemanager.amrmproxy.enabled";
  static final String PIPELINE = "yarn.nodemanager.amrmproxy.interceptor-class.pipeline";
  static final String DISTRIBUTED = "yarn.nodemanager.distributed-scheduling.enabled";
  static final String QUEUE_LENGTH = "yarn.nodemanager.opportunistic-containers-max-queue-length";
  static final String AM_VARIABLE = "yarn.nodemanager.admin-env.YARN_AM_SCHEDULER";
  static final String LISTENERS = "yarn.nodemanager.container-state-transition-listener.classes";
  static final String PROXIED = "heddle.opportunistic.proxied-masters";
  static final String CS = "yarn.scheduler.capacity.";
  static final String POLICY = CS + "multi-node-sorting.policy";
  static final String MULTI_NODE = CS + "multi-node-placement-enabled";
  static final String PACKED_POLICY = CS + "root.packed.multi-node-sorting.policy";

  static final String HEDDLE = "io.heddle.rm.HeddleScheduler";
  static final String PACK = "io.heddle.rm.policy.PackPolicy";
  static final String OURS = "io.heddle.opportunistic.nm.OpportunisticInterceptor";
  static final String NM = "org.apache.hadoop.yarn.server.nodemanager.";
  static final String LAST = NM + "amrmproxy.DefaultRequestInterceptor";
  static final String FAIR =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

  record Case(Mistake mistake, String key, String words) {
    @Override
    public String toString() {
      return mistake.toString();
    }
  }

  private Mistakes() {}

  static List<Case> schedulerErrors() {
    return List.of(
        site(
            "scheduler misspelt",
            SCHEDULER,
            "io.heddle.rm.HedleScheduler",
            "Did you mean " + HEDDLE),
        site(
            "scheduler's package",
            SCHEDULER,
            "io.heddle.HeddleScheduler",
            "Did you mean " + HEDDLE),
        site("scheduler without package", SCHEDULER, "HeddleScheduler", "Did you mean " + HEDDLE),
        site("scheduler padded", SCHEDULER, "\n  " + HEDDLE + "\n", "does not trim"),
        site("policy as scheduler", SCHEDULER, PACK, "is no ResourceScheduler"),
        site(
            "setting misspelt",
            "heddle.scheduler.locality-wiat",
            "1s",
            "mean heddle.scheduler.locality-wait?"),
        site(
            "prefix misspelt",
            "hedle.scheduler.locality-wait",
            "1s",
            "mean heddle.scheduler.locality-wait?"),
        site(
            "prefix added",
            "yarn.heddle.scheduler.locality-wait",
            "1s",
            "mean heddle.scheduler.locality-wait?"),
        site("setting invented", "heddle.enabled", "true", "no such setting"),
        site("time without unit", "heddle.scheduler.locality-wait", "500", "with its unit"),
        site(
            "variable unset",
            "heddle.scheduler.locality-wait",
            "${wait}",
            "a variable that is not set"),
        capacity("count out of range", "heddle.scheduler.pass.max-containers", "0", "from 1 to"),
        capacity(
            "policy class misspelt",
            POLICY + ".pack.class",
            PACK + "s",
            "Did you mean " + PACK + "?"),
        capacity(
            "scheduler as policy", POLICY + ".pack.class", HEDDLE, "is no MultiNodeLookupPolicy"),
        capacity("policy without class", POLICY + ".pack.class", "", "It is not set"),
        capacity("threshold in percent", POLICY + ".pack.threshold", "80", "above 0 and up to 1"),
        capacity(
            "policy setting misspelt",
            POLICY + ".pack.treshold",
            "0.8",
            POLICY + ".pack.threshold?"),
        capacity("policy misspelt", PACKED_POLICY, "pakc", "Did you mean pack?"),
        capacity("policy undefined", POLICY, "tightest", "Set " + POLICY + ".tightest.class"),
        capacity(
            "queue misspelt",
            CS + "root.pakced.multi-node-sorting.policy",
            "pack",
            PACKED_POLICY + "?"),
        capacity(
            "queue without root",
            CS + "packed.multi-node-sorting.policy",
            "pack",
            PACKED_POLICY + "?"),
        capacity(
            "Hadoop's key misspelt",
            CS + "root.default.multinode-sorting.policy",
            "pack",
            "no such key"),
        new Case(
            new Mistake("policy unlisted").capacity(POLICY + ".names", "spread"),
            PACKED_POLICY,
            "is not listed"),
        new Case(
            new Mistake("weight of an unknown type")
                .capacity(
                    CS + "resource-calculator",
                    "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator")
                .capacity(POLICY + ".pack.weights", "yarn.io/gpu=2"),
            POLICY + ".pack.weights",
            "not a resource type"),
        new Case(
            new Mistake("Hadoop's policy without class")
                .capacity(POLICY + ".names", "spread,pack,default")
                .capacity(POLICY, "default"),
            POLICY,
            "ResourceUsageMultiNodeLookupPolicy"),
        new Case(
            new Mistake("GPUs not counted").site("yarn.resource-types", "yarn.io/gpu"),
            CS + "resource-calculator",
            "does not start"),
        new Case(
            stock("multi-node off").capacity(MULTI_NODE, ""), MULTI_NODE, "never asks a policy"),
        new Case(
            stock("queue without policy").capacity(POLICY, ""), POLICY, "chosen for root.default."),
        new Case(
            stock("scheduler in the wrong file").capacity(SCHEDULER, HEDDLE),
            SCHEDULER,
            "Move it to yarn-site.xml"));
  }

  static List<Case> lendingErrors() {
    return List.of(
        lending(
            "unsteered preemption",
            "heddle.scheduler.steer-preemption",
            "false",
            "must be true while"),
        lending("ratio below 1", "heddle.scheduler.lending.memory-ratio", "0.3", "from 1 to 4"),
        lending(
            "elastic memory",
            "yarn.nodemanager.elastic-memory-control.enabled",
            "true",
            "do not borrow can be killed"));
  }

  static List<Case> lendingWarnings() {
    String policy = "yarn.nodemanager.opportunistic-containers-queue-policy";
    return List.of(
        capacity(
            "rule without lending",
            CS + "root.packed.heddle.use-lent-room",
            "true",
            "Lending is off"),
        lending("queue on the nodes", QUEUE_LENGTH, "10", "lend nothing"),
        lending(
            "no measurements",
            "yarn.nodemanager.resource-monitor.interval-ms",
            "0",
            "lend nothing"),
        lending(
            "rare measurements",
            "yarn.nodemanager.resource-monitor.interval-ms",
            "30000",
            "OOM killer"),
        new Case(
            new Mistake("lending without the listener")
                .site("heddle.scheduler.lending.enabled", "true")
                .site("yarn.nodemanager.amrmproxy.enabled", "false")
                .site(
                    "yarn.nodemanager.amrmproxy.interceptor-class.pipeline",
                    DefaultRequestInterceptor.class.getName())
                .site(QUEUE_LENGTH, "0")
                .site(LISTENERS, NodeManager.DefaultContainerStateListener.class.getName()),
            LISTENERS,
            "They lend less"),
        lending("short window", "heddle.scheduler.lending.window", "1s", "one sample"),
        lending(
            "containers not measured",
            "yarn.nodemanager.container-monitor.enabled",
            "false",
            "lends less"),
        new Case(
            new Mistake("dry run on nodes that queue")
                .site("heddle.scheduler.lending.dry-run", "true")
                .site(policy, "BY_RESOURCES"),
            policy,
            "wait there"));
  }

  private static Case lending(String name, String key, String value, String words) {
    return new Case(
        new Mistake(name).site("heddle.scheduler.lending.enabled", "true").site(key, value),
        key,
        words);
  }

  static List<Case> ruleErrors() {
    return List.of(
        capacity(
            "rule misspelt",
            "yarn.scheduler.capacity.root.heddle.max-per-hots",
            "1",
            "root.heddle.max-per-host?"),
        capacity(
            "rule's value",
            "yarn.scheduler.capacity.root.heddle.nodes.require",
            "spot",
            "lifecycle=spot"),
        capacity("order", CS + "root.heddle.order", "shortest", "least-work or none"),
        capacity(
            "rule's queue",
            "yarn.scheduler.capacity.root.pakced.heddle.max-per-host",
            "1",
            "root.packed.heddle.max-per-host?"));
  }

  static List<Case> interceptorErrors() {
    return List.of(
        site("distributed scheduling", DISTRIBUTED, "true", "Heddle sees none"),
        site("no RM half", PROCESSORS, "", "ResourceManager half is missing"),
        site(
            "processor misspelt",
            PROCESSORS,
            "io.heddle.opportunistic.rm.OpportunisticProcesor",
            "Did you mean"),
        site("RM not opportunistic", RM_OPPORTUNISTIC, "", "Set it to true"),
        site("switch neither true nor false", DISTRIBUTED, "yes", "silently takes it for false"),
        site("proxy off", PROXY, "false", "never runs"),
        site("no final interceptor", PIPELINE, OURS, "no final interceptor"),
        site("final interceptor first", PIPELINE, LAST + "," + OURS, "follows the final one"),
        site(
            "interceptor misspelt",
            PIPELINE,
            OURS.replace("tor", "ter") + "," + LAST,
            "Did you mean " + OURS),
        site("interceptor twice", PIPELINE, OURS + "," + OURS + "," + LAST, "listed twice"),
        site(
            "both schedulers",
            PIPELINE,
            OURS + "," + NM + "scheduler.DistributedScheduler," + LAST,
            "Remove that"),
        site("queue length 0", QUEUE_LENGTH, "0", "Set it above 0"),
        site("queue length unset", QUEUE_LENGTH, "", "default is 0"),
        site("queue length in words", QUEUE_LENGTH, "ten", "whole number"),
        site("sample too large", "heddle.opportunistic.sample-size", "5000", "from 1 to"),
        site(
            "cap misspelt",
            "heddle.oportunistic.max-containers-per-user",
            "5",
            "opportunistic.max-containers-per-user?"),
        capacity(
            "cap in the wrong file",
            "heddle.opportunistic.max-containers-per-user",
            "5",
            "Move it"),
        site("daemons sent to the proxy", ADDRESS, "${env.NM_HOST}:8049", "for daemons too"),
        site("no listener", LISTENERS, "", "holds guaranteed containers back"),
        site(
            "listener misspelt",
            LISTENERS,
            "io.heddle.opportunistic.nm.OpportunisticListner",
            "Did you mean"),
        new Case(
            new Mistake("interceptor removed too soon").site(PIPELINE, ""), PROXY, "InvalidToken"),
        new Case(
            new Mistake("all proxied, plain address").site(PROXIED, "all"),
            ADDRESS,
            "${env.YARN_AM_SCHEDULER:-"),
        new Case(allProxied("plain address").site(ADDRESS, "rm:8030"), ADDRESS, "InvalidToken"),
        new Case(
            new Mistake("variable in place of the listener")
                .site(LISTENERS, "")
                .site(AM_VARIABLE, "{{NM_HOST}}:8049"),
            LISTENERS,
            "not its listener"),
        new Case(
            allProxied("listener removed too soon").site(PIPELINE, "").site(LISTENERS, ""),
            PROXY,
            "InvalidToken"),
        new Case(
            new Mistake("variable left behind")
                .site(PROXY, "")
                .site(PIPELINE, "")
                .site(LISTENERS, "")
                .site(AM_VARIABLE, "{{NM_HOST}}:8049"),
            AM_VARIABLE,
            "Remove the variable"),
        new Case(
            new Mistake("a variable that the listener does not know")
                .site(ADDRESS, "${env.PROXY:-rm:8030}")
                .site("yarn.nodemanager.admin-env.PROXY", "{{NM_HOST}}:8049"),
            "yarn.nodemanager.admin-env.PROXY",
            "It gives PROXY"),
        new Case(
            queueAlone("too few vcores").site("yarn.nodemanager.resource.cpu-vcores", "7"),
            QUEUE_LENGTH,
            "held back"),
        new Case(
            new Mistake("Fair Scheduler").site(SCHEDULER, FAIR), PROCESSORS, "needs the Capacity"));
  }

  static List<Case> warnings() {
    return List.of(
        site("variable for all", AM_VARIABLE, "{{NM_HOST}}:8049", "Remove the variable"),
        site(
            "variable in the list",
            "yarn.nodemanager.admin-env",
            "A=1,YARN_AM_SCHEDULER={{NM_HOST}}:8049",
            "Remove the variable"),
        site("foreign scheduler", SCHEDULER, "com.example.OwnScheduler", "was not checked"),
        capacity(
            "foreign policy", POLICY + ".pack.class", "com.example.PackPolicy", "was not checked"),
        new Case(
            stock("load guard on another's policy")
                .capacity(POLICY + ".pack.class", "com.example.Own")
                .capacity(POLICY + ".pack.load-guard.cpu-threshold", "0.9"),
            POLICY + ".pack.load-guard.cpu-threshold",
            "only Heddle's own policies"),
        new Case(
            new Mistake("load guard without measurements")
                .site("yarn.nodemanager.resource-monitor.interval-ms", "0")
                .capacity(POLICY + ".pack.load-guard.memory-threshold", "0.9"),
            "yarn.nodemanager.resource-monitor.interval-ms",
            "do not measure"),
        new Case(
            new Mistake("load guard by rule without measurements")
                .site("yarn.nodemanager.resource-monitor.interval-ms", "0")
                .capacity(CS + "root.heddle.policy", "pack")
                .capacity(CS + "root.heddle.policy.load-guard.cpu-threshold", "0.9"),
            "yarn.nodemanager.resource-monitor.interval-ms",
            "do not measure"),
        new Case(
            new Mistake("order that preemption would undo")
                .capacity(CS + "root.heddle.order", "least-work")
                .site(
                    "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.preemption-order-policy",
                    "priority_first"),
            CS + "root.heddle.order",
            "userlimit_first"),
        capacity("no locality delay", CS + "node-locality-delay", "-1", "locality-wait to 0"),
        site("store", "yarn.scheduler.configuration.store.class", "zk", "yarn schedulerconf"),
        site(
            "old spelling beside the right one",
            "yarn.nodemanager.amrmproxy.enable",
            "true",
            PROXY + "?"),
        site(
            "foreign final interceptor",
            PIPELINE,
            OURS + ",com.example.Own",
            "not one of Hadoop's final"),
        site(
            "interceptor second",
            PIPELINE,
            "com.example.Own," + OURS + "," + LAST,
            "not the first"),
        site(
            "federation",
            PIPELINE,
            OURS + "," + NM + "amrmproxy.FederationInterceptor",
            "not tested"),
        new Case(allProxied("all proxied"), PROXIED, "Tez"),
        new Case(queueAlone("queue without listener"), QUEUE_LENGTH, "strands"),
        site("another interceptor", PIPELINE, OURS + ",com.example.Own," + LAST, "InvalidToken"),
        site(
            "devices allowed",
            "heddle.opportunistic.allowed-resource-types",
            "yarn.io/gpu",
            "fails at its launch"),
        new Case(stock("lost containers"), SCHEDULER, "for lost"),
        new Case(
            stock("preemption").site("yarn.resourcemanager.scheduler.monitor.enable", "true"),
            "yarn.resourcemanager.scheduler.monitor.enable",
            "disable_preemption"),
        new Case(
            new Mistake("weights not counted").capacity(POLICY + ".pack.weights", "vcores=2"),
            CS + "resource-calculator",
            "memory alone"),
        new Case(
            new Mistake("none chosen").capacity(POLICY, "").capacity(PACKED_POLICY, ""),
            POLICY,
            "none is chosen"),
        new Case(
            new Mistake("overridden").site(POLICY, "pack"),
            POLICY,
            "That value, \"spread\", is in force"),
        new Case(
            new Mistake("endless variables").site("a", "${b}").site("b", "${a}"),
            "a",
            "refer to each other"),
        new Case(
            stock("scheduler off").site("heddle.scheduler.locality-wait", "2s"),
            "heddle.scheduler.locality-wait",
            "which is off"),
        new Case(
            stock("one class twice")
                .capacity(POLICY + ".spread.class", PACK)
                .capacity(POLICY + ".pack.threshold", "0.5"),
            POLICY + ".pack.class",
            "one policy per class"));
  }

  /** Mistakes that only two ResourceManagers can have. */
  static List<Case> highAvailabilityErrors() {
    String plainHost = "${env.YARN_AM_SCHEDULER:-${yarn.resourcemanager.hostname}:8030}";
    return List.of(
        new Case(
            pair("one address for both")
                .site("yarn.resourcemanager.hostname", "first")
                .site(ADDRESS + ".a", plainHost)
                .site(ADDRESS + ".b", plainHost),
            ADDRESS + ".b",
            "first:8030, as another"),
        new Case(
            pair("no plain host name")
                .site(ADDRESS + ".a", plainHost)
                .site(ADDRESS + ".b", plainHost),
            ADDRESS + ".a",
            "0.0.0.0:8030"),
        new Case(pair("only the plain key"), ADDRESS + ".a", "plain key is not read"));
  }

  /** NodeManagers have a queue, and nothing of Heddle's. */
  private static Mistake queueAlone(String name) {
    return new Mistake(name).site(LISTENERS, "").site(PROXY, "").site(PIPELINE, "");
  }

  /** The listener sends every AM to the proxy. */
  private static Mistake allProxied(String name) {
    return new Mistake(name)
        .site(PROXIED, "all")
        .site(ADDRESS, "${env.YARN_AM_SCHEDULER:-rm:8030}");
  }

  private static Mistake pair(String name) {
    return allProxied(name)
        .site("yarn.resourcemanager.ha.enabled", "true")
        .site("yarn.resourcemanager.ha.rm-ids", "a, b")
        .site("yarn.resourcemanager.hostname.a", "first")
        .site("yarn.resourcemanager.hostname.b", "second");
  }

  static Mistake stock(String name) {
    return new Mistake(name).site(SCHEDULER, "");
  }

  private static Case site(String name, String key, String value, String words) {
    return new Case(new Mistake(name).site(key, value), key, words);
  }

  private static Case capacity(String name, String key, String value, String words) {
    return new Case(new Mistake(name).capacity(key, value), key, words);
  }
}
