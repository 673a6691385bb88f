package io.heddle.tools.bench.shared;

import io.heddle.tools.cluster.Scheme;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a scheme's name from an option, in any case and with "_" for "-". */
public abstract class SchemeConverter implements ITypeConverter<Scheme> {
  private final List<Scheme> allowed;

  protected SchemeConverter(List<Scheme> allowed) {
    this.allowed = allowed;
  }

  @Override
  public final Scheme convert(String given) {
    return allowed.stream()
        .filter(scheme -> scheme.name().equalsIgnoreCase(given.replace('_', '-')))
        .findFirst()
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "expected one of " + allowed + " (case-insensitive) but was '" + given + "'"));
  }
}
