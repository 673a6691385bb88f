package io.heddle.am;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.heddle.am");
  private static final DescribedPredicate<JavaClass> ENUMS =
      belongToAnyOf(GroupStatus.State.class, GroupStatus.Reason.class);

  @ParameterizedTest
  @CsvSource({
    "model, model, false",
    "plan, model plan, false",
    "state, model plan state, true",
    "client, model plan state client, false"
  })
  void packageImportsOnlyWhatItMay(String name, String allowed, boolean statusEnums) {
    DescribedPredicate<JavaClass> may =
        resideInAnyPackage(
            Stream.of(allowed.split(" ")).map(p -> "..am.internal." + p).toArray(String[]::new));
    classes()
        .that()
        .resideInAPackage("..am.internal." + name)
        .should()
        .onlyDependOnClassesThat(
            not(resideInAnyPackage("io.heddle..")).or(statusEnums ? may.or(ENUMS) : may))
        .check(MAIN);
  }

  @Test
  void everyPackageIsInTheTable() {
    classes()
        .should()
        .resideInAnyPackage("io.heddle.am", "io.heddle.am.internal.[model|plan|state|client]")
        .check(MAIN);
  }

  @Test
  void packagesFormNoCycle() {
    slices()
        .matching("io.heddle.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(alwaysTrue(), ENUMS)
        .check(MAIN);
  }

  @Test
  void decidingCodeHasNoThreadsClockOrClient() {
    noClasses()
        .that()
        .resideInAnyPackage("..internal.[model|plan|state]")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.util.concurrent",
                    "java.util.concurrent.locks",
                    "..yarn.client..",
                    "org.apache.hadoop.util")
                .or(belongToAnyOf(System.class, Thread.class)))
        .check(MAIN);
  }

  @Test
  void publicTypesSayWhomTheyAreFor() {
    Map.of(
            "io.heddle.am",
            InterfaceAudience.Public.class,
            "io.heddle.am.internal..",
            InterfaceAudience.Private.class)
        .forEach(
            (packages, mark) ->
                classes()
                    .that()
                    .arePublic()
                    .and()
                    .areTopLevelClasses()
                    .and()
                    .resideInAPackage(packages)
                    .should()
                    .beAnnotatedWith(mark)
                    .check(MAIN));
  }
}
