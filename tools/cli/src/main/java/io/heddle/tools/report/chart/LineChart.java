package io.heddle.tools.report.chart;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Curves over shared x values, on axes that start at zero. Colours are as in {@link BarChart}. */
public final class LineChart {
  private static final int PLOT_HEIGHT = 180;
  private static final int MOST_TICKS = 5;

  private final String title;
  private final String subtitle;
  private final String xLabel;
  private final double[] xs;
  private final List<Svg.Series> series = new ArrayList<>();
  private final List<double[]> curves = new ArrayList<>();
  private final List<String> colourOrder = new ArrayList<>();
  private int width = 720;

  public LineChart(String title, String subtitle, String xLabel, double[] xs) {
    Arrays.stream(xs).forEach(Svg::requireDrawable);
    this.title = title;
    this.subtitle = subtitle;
    this.xLabel = xLabel;
    this.xs = xs.clone();
  }

  /** Sets the width in pixels. */
  public LineChart width(int pixels) {
    width = pixels;
    return this;
  }

  /** Deals the colours to these series first, so that each has the same one in every chart. */
  public LineChart colours(List<String> seriesNames) {
    colourOrder.addAll(seriesNames);
    return this;
  }

  /** Adds a curve, with one value for each x. */
  public LineChart add(String name, double[] ys) {
    if (ys.length != xs.length) {
      throw new IllegalArgumentException(ys.length + " values for " + xs.length + " points");
    }
    Arrays.stream(ys).forEach(Svg::requireDrawable);
    series.add(Svg.series(name, colourOrder));
    curves.add(ys.clone());
    return this;
  }

  public String toSvg() {
    Svg svg = new Svg(title, width);
    double maxX = Math.max(1, Arrays.stream(xs).max().orElse(0));
    double largest = Math.max(1, curves.stream().flatMapToDouble(Arrays::stream).max().orElse(0));
    long stepY = step(largest);
    double maxY = Math.ceil(largest / stepY) * stepY;
    double left = Svg.MARGIN + 6 + Svg.widthOf(Svg.number(maxY));
    double plotWidth = width - 2 * Svg.MARGIN - left;
    int bottom = svg.head(subtitle, series) + PLOT_HEIGHT;

    for (long tick = 0; tick <= maxY; tick += stepY) {
      double y = bottom - tick / maxY * PLOT_HEIGHT;
      svg.line(left, y, left + plotWidth, y, tick == 0 ? Svg.MUTED : Svg.GRID);
      svg.text(left - 6, y + 4, "end", Svg.MUTED, Svg.number((double) tick));
    }
    for (long tick = 0; tick <= maxX; tick += step(maxX)) {
      double x = left + tick / maxX * plotWidth;
      svg.line(x, bottom, x, bottom + 4, Svg.MUTED);
      svg.text(x, bottom + 17, "middle", Svg.MUTED, Svg.number((double) tick));
    }
    svg.text(left + plotWidth / 2, bottom + 35, "middle", Svg.MUTED, xLabel);

    double[] pixelXs = Arrays.stream(xs).map(x -> left + x / maxX * plotWidth).toArray();
    for (int i = 0; i < curves.size(); i++) {
      double[] pixelYs =
          Arrays.stream(curves.get(i)).map(y -> bottom - y / maxY * PLOT_HEIGHT).toArray();
      // Earlier curves are thicker, so that they show from under an equal one.
      svg.curve(pixelXs, pixelYs, 2.2 + 0.8 * (curves.size() - 1 - i), series.get(i));
    }
    return svg.finish(bottom + 48);
  }

  /** Returns the smallest of 1, 2, 5, 10, 20... that covers a range in a few ticks. */
  private static long step(double range) {
    for (long power = 1; ; power *= 10) {
      for (int digit : new int[] {1, 2, 5}) {
        if (range / power <= digit * MOST_TICKS) {
          return digit * power;
        }
      }
    }
  }
}
