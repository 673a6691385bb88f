package io.heddle.tools.workload;

import static io.heddle.tools.workload.BadInputException.quote;

import io.heddle.tools.workload.CsvSheet.Line;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads a CSV table of names, sizes and counts, in Heddle's columns or the openb trace's. */
final class SizeTable {
  private static final long MILLI = 1000;
  private static final long MIB_PER_GIB = 1024;
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?");

  /** What a table lists. */
  enum Kind {
    NODES("node", Limits.NODES),
    REQUESTS("request", Limits.REQUESTS),
    HISTORY("container", Limits.CONTAINERS);

    private final String noun;
    private final int limit;

    Kind(String noun, int limit) {
      this.noun = noun;
      this.limit = limit;
    }
  }

  record Row(Line line, String name, Size size, int count) {}

  private final Path file;
  private final Kind kind;
  private final CsvSheet sheet;

  /** The position of each column, by its canonical name. */
  private final Map<String, Integer> columns = new LinkedHashMap<>();

  SizeTable(Path file, String text, Kind kind) throws BadInputException {
    this.file = file;
    this.kind = kind;
    this.sheet = CsvSheet.parse(file, text, Columns::countKnown, example(), kind.limit);
  }

  private String example() {
    return kind == Kind.HISTORY ? Columns.HISTORY_EXAMPLE : Columns.EXAMPLE;
  }

  List<Row> read(Consumer<String> notes) throws BadInputException {
    readHeader();
    List<String> furtherTypes = furtherTypes(notes);
    List<Row> rows = new ArrayList<>();
    long total = 0;
    for (Line line : sheet.rows()) {
      if (line.cells().size() == 1 && line.cell(0).startsWith("#")) {
        continue;
      }
      Row row = row(line, furtherTypes);
      total += row.count();
      if (total > kind.limit) {
        throw bad(line, "more than the limit of %s %ss", Numbers.format(kind.limit), kind.noun);
      }
      rows.add(row);
    }
    if (total == 0) {
      throw bad(sheet.header(), "no %ss follow the header", kind.noun);
    }
    return rows;
  }

  private void readHeader() throws BadInputException {
    Line header = sheet.header();
    for (int i = 0; i < header.cells().size(); i++) {
      String name = Columns.canonical(header.cell(i));
      Integer first = name.isEmpty() ? null : columns.put(name, i);
      if (first != null) {
        throw bad(
            header,
            "the columns %s and %s mean the same; remove one",
            quote(header.cell(first)),
            quote(header.cell(i)));
      }
    }
    List<String> needed = new ArrayList<>(List.of(memoryColumn(), cpuColumn()));
    if (kind == Kind.HISTORY) {
      needed.addAll(List.of(Columns.SUBMIT, Columns.DURATION));
    }
    for (String required : needed) {
      if (!columns.containsKey(required)) {
        throw bad(
            header,
            "the header has no column %s; it should read like %s",
            required.replace('-', '_'),
            isOpenb() ? "name,cpu_milli,memory_mib" : example());
      }
    }
  }

  private boolean isOpenb() {
    return columns.containsKey(Columns.OPENB_CPU);
  }

  private String memoryColumn() {
    return isOpenb() ? Columns.OPENB_MEMORY : Size.MEMORY;
  }

  private String cpuColumn() {
    return isOpenb() ? Columns.OPENB_CPU : Size.VCORES;
  }

  /** Returns the other columns that hold numbers. Those with text alone are remarks. */
  private List<String> furtherTypes(Consumer<String> notes) throws BadInputException {
    List<String> fixed = List.of(Columns.NAME, Columns.COUNT, memoryColumn(), cpuColumn());
    List<String> types = new ArrayList<>();
    for (Map.Entry<String, Integer> column : columns.entrySet()) {
      String name = column.getKey();
      int position = column.getValue();
      if (fixed.contains(name)
          || (kind == Kind.NODES && name.equals(Columns.PRICE))
          || (kind == Kind.HISTORY && Columns.OF_HISTORY.contains(name))
          || (isOpenb() && Columns.OPENB_UNUSED.contains(name))) {
        continue;
      }
      String heading = quote(sheet.header().cell(position));
      if (name.equals(Size.GPU)) {
        types.add(name);
      } else if (kind == Kind.NODES && name.contains(Columns.PRICE)) {
        throw bad(
            sheet.header(), "%s may not be for an hour; give that of an hour as price", heading);
      } else if (isOpenb()) {
        notes.accept(file + ": the column " + heading + " is not one of openb's, and is left out");
      } else if (sheet.rows().stream().noneMatch(row -> Numbers.isNumeric(row.cell(position)))) {
        notes.accept(file + ": the column " + heading + " holds no numbers, and is left out");
      } else if (Columns.isTypeName(name)) {
        types.add(name);
      } else {
        throw bad(sheet.header(), "%s cannot name a resource type; rename or remove it", heading);
      }
    }
    if (types.size() > Limits.FURTHER_TYPES) {
      throw bad(
          sheet.header(), "more than the limit of %d further resource types", Limits.FURTHER_TYPES);
    }
    return types;
  }

  private Row row(Line line, List<String> furtherTypes) throws BadInputException {
    if (line.cells().size() > sheet.header().cells().size()) {
      throw bad(
          line,
          "%d cells, but the header has %d; put quotes around a cell that holds %s",
          line.cells().size(),
          sheet.header().cells().size(),
          sheet.delimiter() == '\t' ? "a tab" : "'" + sheet.delimiter() + "'");
    }
    String name = name(line);
    long memory = number(line, memoryColumn(), Limits.amountOf(Size.MEMORY));
    long vcores = number(line, cpuColumn(), Limits.amountOf(Size.VCORES) * (isOpenb() ? MILLI : 1));
    if (isOpenb()) {
      // YARN has whole units only: a node gets what it surely has, a request at least what it asks.
      memory = kind == Kind.NODES ? memory : wholeUnits(memory, MIB_PER_GIB) * MIB_PER_GIB;
      vcores = kind == Kind.NODES ? vcores / MILLI : wholeUnits(vcores, MILLI);
    }
    if (memory == 0 || vcores == 0) {
      throw bad(line, "a %s needs at least 1 MB of memory and 1 vcore", kind.noun);
    }
    Map<String, Long> amounts = new HashMap<>(Size.of(memory, vcores).amounts());
    for (String type : furtherTypes) {
      amounts.put(type, cell(line, type).isEmpty() ? 0 : number(line, type, Limits.amountOf(type)));
    }
    long count = cell(line, Columns.COUNT).isEmpty() ? 1 : number(line, Columns.COUNT, kind.limit);
    return new Row(line, name, new Size(amounts), (int) count);
  }

  private String name(Line line) throws BadInputException {
    String name = cell(line, Columns.NAME);
    if (name.length() > Limits.NAME_LENGTH) {
      throw bad(line, "the name is longer than the limit of %d characters", Limits.NAME_LENGTH);
    }
    if (TOTAL.matcher(name).matches() || line.cell(0).startsWith("#")) {
      throw bad(
          line,
          "%s may be a %s, or a total or comment; remove the row or rename it",
          quote(name),
          kind.noun);
    }
    return name.isEmpty() ? kind.noun : name;
  }

  private static long wholeUnits(long amount, long unit) {
    return Math.max(1, (amount + unit - 1) / unit);
  }

  String cell(Line line, String column) {
    return line.cell(columns.getOrDefault(column, -1));
  }

  private long number(Line line, String column, long max) throws BadInputException {
    return parsed(
        line, column, cell -> Numbers.parse(Units.without(column, cell), sheet.delimiter(), max));
  }

  BigDecimal decimal(Line line, String column, long max) throws BadInputException {
    return parsed(
        line,
        column,
        cell -> Numbers.parseDecimal(Units.without(column, cell), sheet.delimiter(), max));
  }

  BigDecimal seconds(Line line, String column, long max) throws BadInputException {
    return parsed(line, column, cell -> Units.seconds(cell, sheet.delimiter(), max));
  }

  private <T> T parsed(Line line, String column, Function<String, T> parser)
      throws BadInputException {
    String heading = sheet.header().cell(columns.getOrDefault(column, -1));
    String cell = cell(line, column);
    if (cell.isEmpty()) {
      throw bad(line, "no value for %s in the row that starts %s", heading, quote(line.cell(0)));
    }
    try {
      return parser.apply(cell);
    } catch (NumberFormatException e) {
      boolean known = Columns.countKnown(List.of(column)) > 0;
      String hint = known ? "" : "; remove the column if it is no resource";
      throw bad(line, "%s is %s, %s", heading, quote(cell), e.getMessage() + hint);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the classpath.
  BadInputException bad(Line line, String cause, Object... values) {
    return new BadInputException(file, line.number(), cause.formatted(values));
  }
}
