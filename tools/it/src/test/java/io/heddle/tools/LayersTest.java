package io.heddle.tools;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.heddle.tools.bench.BenchCommand;
import io.heddle.tools.cluster.Scheme;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of the tools' packages may use which. */
class LayersTest {
  private static final String ROOT = "io.heddle.tools";
  private static final JavaClasses SOURCE =
      classesBeside(Scheme.class, Heddle.class, BenchCommand.class);

  @ParameterizedTest(name = "{0} may use {1}")
  @CsvSource({
    "cluster,  cluster",
    "jobs,     jobs cluster",
    "workload, workload",
    "scaling,  scaling",
    "replay,   replay scaling workload cluster",
    "advise,   advise replay workload cluster",
    "report,   report advise replay workload cluster",
    "remote,   remote report cluster",
    "check,    check remote report replay workload cluster",
    "why,      why remote report",
    "demo,     demo report replay workload jobs cluster",
    "selftest, selftest demo report replay workload jobs cluster",
    "simulate, simulate report advise replay workload cluster",
    "usage,    usage simulate report workload",
    "autoscale, autoscale scaling remote report cluster",
    "bench,    bench report replay workload jobs cluster"
  })
  void aPackageUsesOnlyThoseBelowIt(String name, String allowed) {
    String[] packages =
        Arrays.stream(allowed.split(" ")).map(LayersTest::within).toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(within(name))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(ROOT + "..")
                .and(resideOutsideOfPackages(packages))
                .and(not(equivalentTo(ExtraCommand.class))))
        .check(SOURCE);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.heddle.(**)").should().beFreeOfCycles().check(SOURCE);
  }

  @Test
  void onlyTheBenchmarksOwnTestsUseThem() {
    noClasses()
        .that()
        .resideOutsideOfPackage(within("bench"))
        .and()
        .doNotBelongToAnyOf(LayersTest.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(within("bench"))
        .check(classesBeside(LayersTest.class));
  }

  private static String within(String name) {
    return ROOT + "." + name + "..";
  }

  private static JavaClasses classesBeside(Class<?>... types) {
    return new ClassFileImporter()
        .importUrls(
            Arrays.stream(types)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toList());
  }
}
