package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.junit.jupiter.api.Test;

/** Compares the three jars' types that are marked public with the list in public-api.txt. */
class PublicApiTest {
  @Test
  void signaturesAreThoseOfTheList() throws IOException {
    List<String> listed;
    try (InputStream in = getClass().getResourceAsStream("/public-api.txt")) {
      listed =
          new String(in.readAllBytes(), StandardCharsets.UTF_8)
              .lines()
              .filter(line -> !line.isBlank() && !line.startsWith("#"))
              .toList();
    }
    List<String> found =
        new ClassFileImporter()
            .importPackages("io.heddle.rm", "io.heddle.opportunistic", "io.heddle.am").stream()
                .filter(type -> type.isAnnotatedWith(InterfaceAudience.Public.class))
                .flatMap(type -> signatures(type.reflect()))
                .distinct()
                .toList();

    List<String> difference = new ArrayList<>();
    listed.stream().filter(line -> !found.contains(line)).forEach(l -> difference.add("- " + l));
    found.stream().filter(line -> !listed.contains(line)).forEach(l -> difference.add("+ " + l));
    difference.sort((a, b) -> a.substring(2).compareTo(b.substring(2)));

    assertThat(difference)
        .withFailMessage(
            "The public API differs from tools/it/src/test/resources/public-api.txt. Put back"
                + " what is gone (-); list what is new (+), or mark it private:%n%s",
            String.join("\n", difference))
        .isEmpty();
  }

  private static Stream<String> signatures(Class<?> type) {
    List<String> lines = new ArrayList<>();
    // What the compiler makes of an enum's modifiers is no part of the API.
    lines.add(type.isEnum() ? "enum" : type.toGenericString().replace(type.getName(), "this"));
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (isApi(constructor)) {
        lines.add(constructor.toGenericString().replace(type.getName() + "(", "new("));
      }
    }
    // A public type inherits the members of Heddle's own superclasses, whether public or not.
    for (Class<?> owner = type; isHeddles(owner); owner = owner.getSuperclass()) {
      String prefix = owner.getName() + ".";
      Stream.ofNullable(owner.getGenericSuperclass())
          .filter(parent -> parent != Object.class)
          .forEach(parent -> lines.add("extends " + parent.getTypeName()));
      for (Type contract : owner.getGenericInterfaces()) {
        lines.add("implements " + contract.getTypeName());
      }
      for (Field field : owner.getDeclaredFields()) {
        if (isApi(field)) {
          lines.add(field.toGenericString().replace(prefix, ""));
        }
      }
      for (Method method : owner.getDeclaredMethods()) {
        if (isApi(method) && !overridesHadoop(method)) {
          lines.add(method.toGenericString().replace(prefix, "").replace("synchronized ", ""));
        }
      }
    }
    return Stream.concat(
        lines.stream().map(line -> type.getName() + ": " + line.replace("java.lang.", "")),
        Stream.of(type.getDeclaredClasses())
            .filter(nested -> isApi(nested.getModifiers(), nested))
            .flatMap(PublicApiTest::signatures));
  }

  private static boolean isHeddles(Class<?> type) {
    return type != null && type.getName().startsWith("io.heddle.");
  }

  private static <T extends Member & AnnotatedElement> boolean isApi(T member) {
    return !member.isSynthetic() && isApi(member.getModifiers(), member);
  }

  private static boolean isApi(int modifiers, AnnotatedElement element) {
    return (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers))
        && !element.isAnnotationPresent(InterfaceAudience.Private.class);
  }

  /** A method of a Hadoop superclass is there whether Heddle overrides it or not. */
  private static boolean overridesHadoop(Method method) {
    return Stream.<Class<?>>iterate(
            method.getDeclaringClass(), type -> type != null, Class::getSuperclass)
        .filter(type -> type.getName().startsWith("org.apache.hadoop."))
        .flatMap(type -> Stream.of(type.getDeclaredMethods(), type.getMethods()))
        .flatMap(Stream::of)
        .anyMatch(
            other ->
                other.getName().equals(method.getName())
                    && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()));
  }
}
