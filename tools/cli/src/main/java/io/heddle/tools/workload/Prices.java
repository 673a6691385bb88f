package io.heddle.tools.workload;

import io.heddle.tools.workload.CsvSheet.Line;
import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.Matcher;

/** Reads the prices in a table of nodes. They are added up, so all or none have one. */
final class Prices {
  private static final long HIGHEST = 1_000_000_000;

  private final SizeTable table;
  private final boolean given;
  private String currency = "";

  Prices(SizeTable table, List<SizeTable.Row> rows) {
    this.table = table;
    this.given = rows.stream().anyMatch(row -> !table.cell(row.line(), Columns.PRICE).isEmpty());
  }

  OptionalDouble of(Line line) throws BadInputException {
    if (!given) {
      return OptionalDouble.empty();
    }
    double price = table.decimal(line, Columns.PRICE, HIGHEST).doubleValue();
    Matcher named = Units.CURRENCY.matcher(table.cell(line, Columns.PRICE));
    if (named.find()) {
      if (!currency.isEmpty() && !currency.equals(named.group())) {
        throw table.bad(
            line, "the price is in %s, and an earlier one in %s; use one", named.group(), currency);
      }
      currency = named.group();
    }
    return OptionalDouble.of(price);
  }
}
