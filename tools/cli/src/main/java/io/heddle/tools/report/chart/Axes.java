package io.heddle.tools.report.chart;

/** Two axes that start at zero, with their grid. Values become pixels through them. */
final class Axes {
  private static final int MOST_TICKS = 5;

  private final double maxX;
  private final double maxY;
  private final double left;
  private final double width;
  private final int height;
  private final int bottom;

  /** Draws them from {@code top} down, to reach at least to the largest values. */
  Axes(Svg svg, int top, int height, String xLabel, double largestX, double largestY) {
    long stepY = step(largestY);
    this.maxX = Math.max(1, largestX);
    this.maxY = Math.ceil(Math.max(1, largestY) / stepY) * stepY;
    this.left = Svg.MARGIN + 6 + Svg.widthOf(Svg.number(maxY));
    this.width = svg.width() - 2 * Svg.MARGIN - left;
    this.height = height;
    this.bottom = top + height;
    for (long tick = 0; tick <= maxY; tick += stepY) {
      double y = y((double) tick);
      svg.line(left, y, left + width, y, tick == 0 ? Svg.MUTED : Svg.GRID);
      svg.text(left - 6, y + 4, "end", Svg.MUTED, Svg.number((double) tick));
    }
    for (long tick = 0; tick <= maxX; tick += step(maxX)) {
      double x = x((double) tick);
      svg.line(x, bottom, x, bottom + 4, Svg.MUTED);
      svg.text(x, bottom + 17, "middle", Svg.MUTED, Svg.number((double) tick));
    }
    svg.text(left + width / 2, bottom + 35, "middle", Svg.MUTED, xLabel);
  }

  double x(double value) {
    return left + value / maxX * width;
  }

  double y(double value) {
    return bottom - value / maxY * height;
  }

  /** Returns the first free y below them. */
  int end() {
    return bottom + 48;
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
