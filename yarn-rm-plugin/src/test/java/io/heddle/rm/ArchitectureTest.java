package io.heddle.rm;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.heddle.rm.nodes.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.Time;
import org.junit.jupiter.api.Test;

/** Which package may use which. */
class ArchitectureTest {
  private static final String ROOT = "io.heddle.rm.";
  private static final String BELOW_NODES =
      "api log hearing settings usage rules index score filter sleep select seam report config";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.heddle.rm", "io.heddle.common");

  private static final Map<String, String> MAY_IMPORT =
      Map.ofEntries(
          Map.entry("api", ""),
          Map.entry("log", ""),
          Map.entry("hearing", ""),
          Map.entry("settings", "log"),
          Map.entry("rules", "api settings"),
          Map.entry("usage", "settings"),
          Map.entry("index", ""),
          Map.entry("score", "index"),
          Map.entry("filter", "api"),
          Map.entry("sleep", ""),
          Map.entry("select", "api filter index sleep"),
          Map.entry("seam", ""),
          Map.entry("report", "log"),
          Map.entry("config", "log settings usage rules score seam"),
          Map.entry("nodes", BELOW_NODES),
          Map.entry("walk", BELOW_NODES + " nodes"),
          Map.entry("queues", BELOW_NODES + " nodes walk"),
          Map.entry("scaling", "nodes score report"),
          Map.entry("lending", BELOW_NODES + " nodes queues"),
          Map.entry("web", "log settings seam report config nodes queues why"),
          Map.entry("gang", BELOW_NODES + " nodes queues"),
          Map.entry("why", BELOW_NODES + " nodes queues gang"),
          Map.entry("preempt", BELOW_NODES + " nodes queues gang"),
          Map.entry("loop", BELOW_NODES + " nodes queues gang preempt"),
          Map.entry("policy", "nodes index config settings seam"));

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
        .resideOutsideOfPackages(packages(String.join(" ", MAY_IMPORT.keySet())))
        .should()
        .haveNameMatching(ROOT + "(HeddleScheduler.*|package-info)")
        .check(SOURCE);
    slices().matching("io.heddle.(**)").should().beFreeOfCycles().check(SOURCE);
  }

  @Test
  void plainPackagesUseNoHadoopAndNoLock() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("api settings usage rules index score filter sleep select"))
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
        .resideOutsideOfPackage(ROOT + "seam")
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
