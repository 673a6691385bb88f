package io.heddle.tools.workload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * The cells of a CSV file, without what people put around them: titles above the header, blank
 * rows, and the header again where files were joined.
 */
record CsvSheet(char delimiter, Line header, List<Line> rows) {
  private static final char[] DELIMITERS = {',', ';', '\t', '|'};
  private static final int HEADER_WITHIN_LINES = 100;
  private static final int LONGEST_HEADER = 100_000;

  /** A row's cells, trimmed, and the line of the file that it starts on. */
  record Line(long number, List<String> cells) {
    /** Returns a cell, or nothing where the row ends early. */
    String cell(int column) {
      return column >= 0 && column < cells.size() ? cells.get(column) : "";
    }
  }

  /**
   * Splits a text into cells. The header and the delimiter are those under which one of the first
   * lines has the most known column names.
   */
  static CsvSheet parse(
      Path file, String text, ToIntFunction<List<String>> knownNames, String example, int maxRows)
      throws BadInputException {
    if (text.isBlank()) {
      throw new BadInputException(file, "the file is empty");
    }
    List<String> firstLines = text.lines().limit(HEADER_WITHIN_LINES).toList();
    int headerIndex = -1;
    char delimiter = ',';
    int mostKnown = 0;
    for (int i = 0; i < firstLines.size(); i++) {
      for (char candidate : DELIMITERS) {
        int known = knownNames.applyAsInt(cellsOf(firstLines.get(i), candidate));
        if (known > mostKnown) {
          mostKnown = known;
          headerIndex = i;
          delimiter = candidate;
        }
      }
    }
    if (headerIndex < 0) {
      throw new BadInputException(file, 1, "no header row; start the file with " + example);
    }
    // Titles are cut off before parsing, since they need not be valid CSV.
    int start = 0;
    for (String title : firstLines.subList(0, headerIndex)) {
      start += title.length();
      start += text.startsWith("\r\n", start) ? 2 : 1;
    }
    List<Line> lines = lines(file, text.substring(start), delimiter, headerIndex, maxRows);
    return new CsvSheet(delimiter, lines.get(0), lines.subList(1, lines.size()));
  }

  private static List<Line> lines(Path file, String text, char delimiter, int skipped, int maxRows)
      throws BadInputException {
    List<Line> lines = new ArrayList<>();
    long number = skipped + 1L;
    try (CSVParser parser = CSVParser.parse(text, format(delimiter))) {
      for (CSVRecord record : parser) {
        List<String> cells = trimmed(record);
        if (!cells.isEmpty() && (lines.isEmpty() || !cells.equals(lines.get(0).cells()))) {
          if (cells.size() > Limits.COLUMNS) {
            throw new BadInputException(
                file, number, "more than the limit of " + Limits.COLUMNS + " columns");
          }
          if (lines.size() > maxRows) {
            throw new BadInputException(
                file, number, "more than the limit of " + Numbers.format(maxRows) + " rows");
          }
          lines.add(new Line(number, cells));
        }
        number = skipped + parser.getCurrentLineNumber() + 1;
      }
    } catch (BadInputException e) {
      throw e;
    } catch (IOException | UncheckedIOException | IllegalStateException e) {
      throw new BadInputException(
          file,
          number,
          "a quote is not closed, or text follows it; write a quote in a cell as \"\"");
    }
    return lines;
  }

  private static List<String> cellsOf(String line, char delimiter) {
    if (line.isEmpty() || line.length() > LONGEST_HEADER) {
      return List.of();
    }
    try (CSVParser parser = CSVParser.parse(line, format(delimiter))) {
      return parser.getRecords().stream().flatMap(record -> trimmed(record).stream()).toList();
    } catch (IOException | UncheckedIOException | IllegalStateException e) {
      return List.of();
    }
  }

  /** Returns the cells without space around them, and without the empty ones at the end. */
  private static List<String> trimmed(CSVRecord record) {
    List<String> cells = new ArrayList<>();
    record.forEach(cell -> cells.add(cell.replace('\u00A0', ' ').replace('\u202F', ' ').strip()));
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
      cells.remove(cells.size() - 1);
    }
    return cells;
  }

  private static CSVFormat format(char delimiter) {
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreEmptyLines(false)
        // The parser takes a tab for space too, and would swallow empty cells.
        .setIgnoreSurroundingSpaces(delimiter != '\t')
        .build();
  }
}
