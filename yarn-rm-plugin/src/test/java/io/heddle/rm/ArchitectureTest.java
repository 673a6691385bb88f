package io.heddle.rm;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.nodes.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which package may use which. */
class ArchitectureTest {
  private static final String ROOT = "io.heddle.rm.";
  private static final String BELOW_NODES =
      "api log hearing measure borrow settings history index score placement hadoop report config";
  private static final String BELOW_FEATURES = BELOW_NODES + " nodes queues engine";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.heddle.rm", "io.heddle.common");

  private static final Map<String, String> MAY_IMPORT =
      Map.ofEntries(
          Map.entry("api", ""),
          Map.entry("log", ""),
          Map.entry("hearing", ""),
          Map.entry("measure", ""),
          Map.entry("borrow", ""),
          Map.entry("settings", "log"),
          Map.entry("history", ""),
          Map.entry("index", ""),
          Map.entry("score", "index"),
          Map.entry("placement", "api index settings"),
          Map.entry("hadoop", "measure"),
          Map.entry("report", "log"),
          Map.entry("config", "log settings placement score hadoop"),
          Map.entry("nodes", BELOW_NODES),
          Map.entry("queues", BELOW_NODES + " nodes"),
          Map.entry("engine", BELOW_NODES + " nodes queues"),
          Map.entry("explain", BELOW_FEATURES),
          Map.entry(
              "web",
              "history log measure settings placement hadoop report config nodes engine explain"),
          Map.entry("policy", "nodes index config settings hadoop"));

  @Test
  void eachPackageImportsOnlyWhatItMay() {
    MAY_IMPORT.forEach(
        (name, allowed) ->
            noClasses()
                .that()
                .resideInAnyPackage(packages(name))
                .should()
                .dependOnClassesThat(
                    resideInAPackage("io.heddle..")
                        .and(not(resideInAnyPackage(packages(name + " " + allowed)))))
                .check(SOURCE));
    classes()
        .that()
        .resideOutsideOfPackages(packages(String.join(" ", MAY_IMPORT.keySet()) + " feature.*"))
        .should()
        .haveNameMatching(ROOT + "(HeddleScheduler.*|SchedulerParts|HeddleSchema|package-info)")
        .check(SOURCE);
    slices().matching("io.heddle.(**)").should().beFreeOfCycles().check(SOURCE);
  }

  /** That the core imports no feature follows from the table above. */
  @Test
  void aFeatureIsOnePackageWithOneFeatureAndKnowsOnlyTheCore() {
    slices().matching(ROOT + "feature.(*)").should().notDependOnEachOther().check(SOURCE);
    noClasses()
        .that()
        .resideInAPackage(ROOT + "feature.*")
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.heddle..")
                .and(not(resideInAnyPackage(packages(BELOW_FEATURES + " feature.*")))))
        .check(SOURCE);
    assertThat(SOURCE.get(Feature.class).getAllSubclasses().stream().map(JavaClass::getPackageName))
        .containsExactlyInAnyOrderElementsOf(
            SOURCE.getPackage(ROOT + "feature").getSubpackages().stream()
                .map(JavaPackage::getName)
                .toList());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "whether an ask may use a node | filter | io.heddle.rm.api.NodeFilter | FitCheck, ActivePlugin",
        "a node's size against an ask's | isLargeEnough | io.heddle.rm.placement.Candidate | FitCheck",
        "a queue's shares | getEffective(Max)?Capacity(Down)? | org.apache.hadoop.yarn.server.resourcemanager.scheduler.Queue | HadoopLedger",
        "a user's limit | getComputedResourceLimit.* | java.lang.Object | Limits",
        "a user's weight | getWeight | java.lang.Object | Limits, LeafQueueState",
        "the queues' order | getAssignmentIterator | java.lang.Object | QueueOrder",
        "the search | <init> | io.heddle.rm.placement.NodeSelector | Placer"
      })
  void eachDecisionIsMadeInOnePlace(String decision, String method, String owner, String callers) {
    assertThat(
            SOURCE.stream()
                .flatMap(type -> type.getCodeUnitCallsFromSelf().stream())
                .filter(
                    call ->
                        call.getName().matches(method)
                            && call.getTargetOwner().isAssignableTo(owner))
                .map(call -> call.getOriginOwner().getSimpleName()))
        .containsOnly(callers.split(", "));
  }

  @Test
  void decidingCodeUsesNoHadoopAndNoLock() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("api settings history index score placement"))
        .or()
        .haveNameMatching(
            ".*\\.(FailureHistory|GangTurns|PreemptionBudget|VictimChoice|NodeLender|Borrower|UsageWindow|Climb|SuddenRise|BorrowedContainer|Ramp|JobWork|JobRank|Shortfall|Turnover)(\\$.*)?")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("org.apache.hadoop..", "java.util.concurrent.locks")
                .and(not(resideInAPackage("org.apache.hadoop.classification"))))
        .check(SOURCE);
  }

  @Test
  void onlyTheClockReadsTheTime() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Clock.class)
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Time.class)
        .check(SOURCE);
  }

  @Test
  void onlyASeamAsksForHadoopsVersion() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + "hadoop")
        .should()
        .dependOnClassesThat()
        .haveSimpleNameEndingWith("VersionInfo")
        .check(SOURCE);
  }

  @Test
  void everyPublicTypeSaysWhoItIsFor() {
    classes()
        .that()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should()
        .beAnnotatedWith(InterfaceAudience.Public.class)
        .orShould()
        .beAnnotatedWith(InterfaceAudience.Private.class)
        .check(SOURCE);
  }

  private static String[] packages(String names) {
    return Stream.of(names.trim().split(" "))
        .flatMap(name -> Stream.of(ROOT + name, "io.heddle.common." + name))
        .toArray(String[]::new);
  }
}
