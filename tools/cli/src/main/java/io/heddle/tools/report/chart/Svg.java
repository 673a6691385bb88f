package io.heddle.tools.report.chart;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** One drawing under construction: the title, legend, colours and text that all charts share. */
final class Svg {
  static final int MARGIN = 16;
  static final String GRID = "#e3e6ea";
  static final String INK = "#1c2430";
  static final String MUTED = "#5b6572";

  /** Told apart under the common kinds of colour blindness. Greys come first, for baselines. */
  private static final List<String> COLOURS =
      List.of("#aab2bd", "#5b6572", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9");

  /** A generous mean width of a character, since no font is at hand to measure. */
  private static final double CHARACTER_WIDTH = 6.8;

  private static final int LEGEND_ROW = 20;

  private final StringBuilder body = new StringBuilder();
  private final String title;
  private final int width;

  Svg(String title, int width) {
    this.title = title;
    this.width = width;
  }

  int width() {
    return width;
  }

  /** Returns a series in the colour of its place among {@code names}, which it joins if new. */
  static Series series(String name, List<String> names) {
    if (!names.contains(name)) {
      names.add(name);
    }
    return new Series(name, COLOURS.get(names.indexOf(name) % COLOURS.size()));
  }

  static double widthOf(String text) {
    return text.length() * CHARACTER_WIDTH;
  }

  /** Formats a value with thousands marks: whole from 100 up, else to three digits. */
  static String number(double value) {
    BigDecimal rounded =
        value >= 100
            ? BigDecimal.valueOf(Math.round(value))
            : BigDecimal.valueOf(value).round(new MathContext(3));
    return new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(rounded);
  }

  static void requireDrawable(double value) {
    if (!Double.isFinite(value) || value < 0) {
      throw new IllegalArgumentException("a chart takes finite values from 0 up, not " + value);
    }
  }

  /** Draws the title, the line under it and the legend, and returns the first free y. */
  int head(String subtitle, Collection<Series> legend) {
    add(
        "<text x='%d' y='26' font-size='15' font-weight='600' fill='%s'>%s</text>",
        MARGIN, INK, escape(title));
    text(MARGIN, 44, "start", MUTED, subtitle);
    double x = MARGIN;
    int y = 66;
    for (Series series : legend) {
      double needed = 16 + widthOf(series.name());
      if (x > MARGIN && x + needed > width - MARGIN) {
        x = MARGIN;
        y += LEGEND_ROW;
      }
      rect(x, y - 10, 11, 11, series.colour(), series.name());
      text(x + 16, y, "start", INK, series.name());
      x += needed + 14;
    }
    return y + LEGEND_ROW;
  }

  /** An entry of the legend. */
  record Series(String name, String colour) {}

  void text(double x, double y, String anchor, String colour, String text) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>",
        x, y, anchor, colour, escape(text));
  }

  void rect(double x, double y, double w, double h, String colour, String tooltip) {
    add(
        "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='2' fill='%s'><title>%s</title></rect>",
        x, y, w, h, colour, escape(tooltip));
  }

  void line(double x1, double y1, double x2, double y2, String colour) {
    add("<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s'/>", x1, y1, x2, y2, colour);
  }

  void curve(double[] xs, double[] ys, double thickness, Series series) {
    StringBuilder points = new StringBuilder();
    for (int i = 0; i < xs.length; i++) {
      points.append(String.format(Locale.ROOT, "%.1f,%.1f ", xs[i], ys[i]));
    }
    add(
        "<polyline points='%s' fill='none' stroke='%s' stroke-width='%.1f' stroke-linejoin='round'>"
            + "<title>%s</title></polyline>",
        points.toString().strip(), series.colour(), thickness, escape(series.name()));
  }

  /** Returns the drawing, on white so that it can be read on a dark page too. */
  String finish(int height) {
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' \
        role='img' font-family='system-ui, sans-serif' font-size='12'>
        <title>%3$s</title>
        <rect width='%1$d' height='%2$d' rx='8' fill='#fff'/>
        %4$s</svg>
        """,
        width,
        height,
        escape(title),
        body);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the classpath.
  private void add(String element, Object... values) {
    body.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  private static String escape(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }
}
