package io.heddle.opportunistic;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import io.heddle.opportunistic.hadoop.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "io.heddle.opportunistic.";
  private static final JavaClasses MODULE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.heddle");

  private static final List<String> BELOW_THE_HALVES =
      List.of(
          "log",
          "hearing",
          "measure",
          "borrow",
          "guard",
          "usage",
          "settings",
          "model",
          "placement",
          "wire",
          "hadoop");
  private static final Map<String, List<String>> MAY_IMPORT =
      Map.ofEntries(
          Map.entry("log", List.of()),
          Map.entry("hearing", List.of()),
          Map.entry("measure", List.of()),
          Map.entry("borrow", List.of()),
          Map.entry("guard", List.of("borrow")),
          Map.entry("usage", List.of("measure")),
          Map.entry("settings", List.of("log")),
          Map.entry("model", List.of()),
          Map.entry("placement", List.of("model")),
          Map.entry("wire", List.of("model")),
          Map.entry("hadoop", List.of("log", "measure", "model", "placement", "wire")),
          Map.entry("nm", BELOW_THE_HALVES),
          Map.entry("rm", BELOW_THE_HALVES));

  @Test
  void eachPackageImportsOnlyWhatItMay() {
    LayeredArchitecture layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name : MAY_IMPORT.keySet()) {
      layers = layers.layer(name).definedBy(ROOT + name, "io.heddle.common." + name);
    }
    for (var rule : MAY_IMPORT.entrySet()) {
      var layer = layers.whereLayer(rule.getKey());
      layers =
          rule.getValue().isEmpty()
              ? layer.mayNotAccessAnyLayer()
              : layer.mayOnlyAccessLayers(rule.getValue().toArray(String[]::new));
    }
    layers.ensureAllClassesAreContainedInArchitecture().check(MODULE);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching(ROOT + "(*)").should().beFreeOfCycles().check(MODULE);
  }

  @Test
  void plainPackagesUseNothingOfHadoopButTheAudience() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.heddle.common.hadoop", ROOT + "hadoop", ROOT + "nm", ROOT + "rm")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("org\\.apache\\.hadoop\\.(?!classification\\.).*")
        .check(MODULE);
  }

  @Test
  void neitherHalfNeedsTheOtherDaemonsClasses() {
    Map.of("nm", "nodemanager", "rm", "resourcemanager")
        .forEach(
            (half, daemon) ->
                noClasses()
                    .that()
                    .resideOutsideOfPackage(ROOT + half)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("org.apache.hadoop.yarn.server." + daemon + "..")
                    .check(MODULE));
  }

  @Test
  void onlyTheClockReadsTheTime() {
    Set<String> readings = Set.of("currentTimeMillis", "nanoTime", "monotonicNow", "now");
    assertThat(MODULE)
        .filteredOn(
            type ->
                type.getAccessesFromSelf().stream()
                    .anyMatch(access -> readings.contains(access.getName())))
        .extracting(JavaClass::getName)
        .containsExactly(Clock.class.getName());
  }

  @Test
  void everyPublicTypeSaysWhomItIsFor() {
    classes()
        .that()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should()
        .beAnnotatedWith(InterfaceAudience.Private.class)
        .orShould()
        .beAnnotatedWith(InterfaceAudience.Public.class)
        .check(MODULE);
    assertThat(MODULE)
        .filteredOn(type -> type.isAnnotatedWith(InterfaceAudience.Public.class))
        .extracting(JavaClass::getSimpleName)
        .containsExactlyInAnyOrder(
            "OpportunisticInterceptor", "OpportunisticListener", "OpportunisticProcessor");
  }
}
