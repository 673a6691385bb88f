package io.heddle.workbench;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of the workbench's packages may use which. */
class LayersTest {
  private static final String ROOT = "io.heddle.workbench";
  private static final JavaClasses SOURCE = classesBeside(Heddle.class);

  @ParameterizedTest(name = "{0} may use {1}")
  @CsvSource({
    "example,  example",
    "cluster,  cluster",
    "workload, workload cluster",
    "replay,   replay workload cluster",
    "report,   report replay workload cluster",
    "remote,   remote report cluster",
    "check,    check remote report replay workload cluster example",
    "why,      why remote report",
    "demo,     demo report replay workload cluster example",
    "selftest, selftest demo report replay workload cluster example",
    "simulate, simulate report replay workload cluster example",
    "bench,    bench report replay workload cluster example"
  })
  void aPackageUsesOnlyThoseBelowIt(String name, String allowed) {
    String[] packages =
        Arrays.stream(allowed.split(" ")).map(LayersTest::within).toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(within(name))
        .should()
        .dependOnClassesThat(resideInAnyPackage(ROOT + "..").and(resideOutsideOfPackages(packages)))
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
        .should()
        .dependOnClassesThat()
        .resideInAPackage(within("bench"))
        .check(classesBeside(LayersTest.class));
  }

  private static String within(String name) {
    return ROOT + "." + name + "..";
  }

  private static JavaClasses classesBeside(Class<?> type) {
    return new ClassFileImporter()
        .importUrl(type.getProtectionDomain().getCodeSource().getLocation());
  }
}
