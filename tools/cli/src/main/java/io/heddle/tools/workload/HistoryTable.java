package io.heddle.tools.workload;

import static io.heddle.tools.workload.BadInputException.quote;

import io.heddle.tools.workload.CsvSheet.Line;
import io.heddle.tools.workload.Job.Owner;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.BooleanUtils;

/** Reads a history from CSV: a {@link SizeTable} with times and owners. */
final class HistoryTable {
  private static final long NO_DATE = Long.MIN_VALUE;

  /** As seconds this would be the year 5138, and as milliseconds it is 1973. */
  private static final BigDecimal FIRST_IN_MILLIS = BigDecimal.valueOf(100_000_000_000L);

  private static final long YEAR_2200_MILLIS = 7_258_118_400_000L;

  /** Spreadsheets count days from 1900. These are 1982 and 2064, if taken for seconds. */
  private static final long FIRST_SERIAL_MILLIS = 30_000_000;

  private static final long LAST_SERIAL_MILLIS = 60_000_000;

  private static final BigDecimal SERIAL_OF_1970 = BigDecimal.valueOf(25_569);
  private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);

  /** A count of days with fewer decimals cannot tell one millisecond from the next. */
  private static final int DECIMALS_FOR_MILLIS = 9;

  private static final Pattern TWO_DOTS = Pattern.compile("\\d+\\.\\d\\d?\\..*");

  private final Path file;
  private final SizeTable table;
  private final Map<String, String> spellings = new HashMap<>();

  HistoryTable(Path file, String text) throws BadInputException {
    this.file = file;
    this.table = new SizeTable(file, text, SizeTable.Kind.HISTORY);
  }

  List<Job> read(Consumer<String> notes) throws BadInputException {
    List<SizeTable.Row> rows = table.read(notes);
    long[] submits = submits(rows.stream().map(SizeTable.Row::line).toList(), notes);
    Map<Owner, Owner> owners = new HashMap<>();
    Map<Size, Size> sizes = new HashMap<>();
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < submits.length; i++) {
      SizeTable.Row row = rows.get(i);
      Line line = row.line();
      long duration =
          millis(table.seconds(line, Columns.DURATION, Duration.ofDays(Limits.DAYS).toSeconds()));
      Owner owner = owners.computeIfAbsent(owner(line), same -> same);
      Size size = sizes.computeIfAbsent(row.size(), same -> same);
      boolean master = isSet(line, Columns.MASTER);
      boolean after = isSet(line, Columns.AFTER_EARLIER);
      if (after && owner.name().isEmpty()) {
        throw table.bad(
            line, "%s is set, but the row names no %s", Columns.AFTER_EARLIER, Columns.APPLICATION);
      }
      if (row.count() > 0) {
        jobs.add(
            new Job(
                file,
                line.number(),
                submits[i],
                duration,
                owner,
                size,
                row.count(),
                master,
                after));
      }
    }
    return jobs;
  }

  private boolean isSet(Line line, String column) throws BadInputException {
    String cell = table.cell(line, column);
    Boolean set = BooleanUtils.toBooleanObject(cell.replaceFirst("^([01])[.,]0+$", "$1"));
    if (set == null && !cell.isEmpty()) {
      throw table.bad(line, "%s is %s; write yes or no", column, quote(cell));
    }
    return BooleanUtils.isTrue(set);
  }

  private Owner owner(Line line) throws BadInputException {
    return new Owner(
        name(line, Columns.APPLICATION, ""),
        name(line, Columns.QUEUE, Owner.DEFAULT_QUEUE),
        name(line, Columns.USER, Owner.DEFAULT_USER),
        Owner.tagsIn(table.cell(line, Columns.TAGS)));
  }

  private String name(Line line, String column, String fallback) throws BadInputException {
    String name = table.cell(line, column);
    if (name.length() > Limits.NAME_LENGTH) {
      throw table.bad(
          line, "the %s is longer than the limit of %d characters", column, Limits.NAME_LENGTH);
    }
    // Forms of a name that look the same are the same, and the first stands for all.
    return name.isEmpty()
        ? fallback
        : spellings.computeIfAbsent(Normalizer.normalize(name, Normalizer.Form.NFC), form -> name);
  }

  /** Reads all dates both ways round. Only the time between them matters. */
  private long[] submits(List<Line> lines, Consumer<String> notes) throws BadInputException {
    Dates byDay = new Dates(true);
    Dates byMonth = new Dates(false);
    long[] dayFirst = new long[lines.size()];
    long[] monthFirst = new long[lines.size()];
    boolean mayBeDayFirst = true;
    boolean mayBeMonthFirst = true;
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      String cell = table.cell(line, Columns.SUBMIT);
      if (cell.isEmpty() || (Numbers.isNumeric(cell) && !TWO_DOTS.matcher(cell).matches())) {
        dayFirst[i] = sinceEpoch(line);
        monthFirst[i] = dayFirst[i];
        continue;
      }
      dayFirst[i] = byDay.parse(cell).orElse(NO_DATE);
      monthFirst[i] = byMonth.parse(cell).orElse(NO_DATE);
      mayBeDayFirst &= dayFirst[i] != NO_DATE;
      mayBeMonthFirst &= monthFirst[i] != NO_DATE;
      if (dayFirst[i] == NO_DATE && monthFirst[i] == NO_DATE) {
        throw badDate(line, "which is no date");
      }
      if (!mayBeDayFirst && !mayBeMonthFirst) {
        throw badDate(line, "but earlier rows have day and month the other way round");
      }
    }
    for (int i = 0; mayBeDayFirst && mayBeMonthFirst && i < lines.size(); i++) {
      if (dayFirst[i] - dayFirst[0] != monthFirst[i] - monthFirst[0]) {
        throw badDate(lines.get(i), "and no row shows whether the day or the month comes first");
      }
    }
    long[] times = mayBeDayFirst ? dayFirst : monthFirst;
    if (Arrays.stream(times).allMatch(t -> t >= FIRST_SERIAL_MILLIS && t <= LAST_SERIAL_MILLIS)) {
      return fromSerialNumbers(lines, notes);
    }
    return times;
  }

  /** Whole numbers in this range are as likely to be the seconds of one day, and are refused. */
  private long[] fromSerialNumbers(List<Line> lines, Consumer<String> notes)
      throws BadInputException {
    long[] times = new long[lines.size()];
    for (int i = 0; i < times.length; i++) {
      BigDecimal days = table.decimal(lines.get(i), Columns.SUBMIT, YEAR_2200_MILLIS);
      BigDecimal seconds = days.subtract(SERIAL_OF_1970).multiply(SECONDS_PER_DAY);
      times[i] =
          millis(
              days.scale() < DECIMALS_FOR_MILLIS
                  ? seconds.setScale(0, RoundingMode.HALF_UP)
                  : seconds);
    }
    long day = Duration.ofDays(1).toMillis();
    if (Arrays.stream(times).allMatch(time -> time % day == 0)
        && Arrays.stream(times).distinct().count() > 1) {
      throw badDate(lines.get(0), "which may be seconds, or a spreadsheet's count of days");
    }
    notes.accept(
        "%s: submit is read as a spreadsheet's count of days, so %s is %s"
            .formatted(
                file, table.cell(lines.get(0), Columns.SUBMIT), Instant.ofEpochMilli(times[0])));
    return times;
  }

  private long sinceEpoch(Line line) throws BadInputException {
    BigDecimal number = table.decimal(line, Columns.SUBMIT, YEAR_2200_MILLIS);
    return number.compareTo(FIRST_IN_MILLIS) < 0 ? millis(number) : number.longValue();
  }

  private static long millis(BigDecimal seconds) {
    return seconds.movePointRight(3).setScale(0, RoundingMode.HALF_UP).longValue();
  }

  private BadInputException badDate(Line line, String cause) {
    return table.bad(
        line,
        "submit is %s, %s; write dates like 2025-03-31 14:05:00",
        quote(table.cell(line, Columns.SUBMIT)),
        cause);
  }
}
