package io.heddle.tools.report.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.io.StringReader;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class ChartTest {
  @Test
  void barsAreAsLongAsTheirValues() throws Exception {
    String svg = new BarChart("t", "u").add("g", "a", 50).add("g", "b", 200).toSvg();

    assertThat(widthOfBar(svg, "b: 200") / widthOfBar(svg, "a: 50")).isCloseTo(4, within(0.01));
  }

  @Test
  void barsOfZeroAreDrawn() throws Exception {
    assertThat(widthOfBar(new BarChart("t", "u").add("g", "a", 0).toSvg(), "a: 0")).isZero();
  }

  @Test
  void aSeriesKeepsItsColourWhenAnotherIsLeftOut() throws Exception {
    String both = new BarChart("t", "u").add("g", "a", 1).add("g", "b", 2).toSvg();
    String alone = new BarChart("t", "u").colours(List.of("a", "b")).add("g", "b", 2).toSvg();

    assertThat(bar(alone, "b: 2").getAttribute("fill"))
        .isEqualTo(bar(both, "b: 2").getAttribute("fill"))
        .isNotEqualTo(bar(both, "a: 1").getAttribute("fill"));
  }

  @Test
  void labelsStayText() throws Exception {
    String label = "</text><script>'&\"%s";
    String svg = new BarChart(label, label).add(label, label + "\u0001", 1).toSvg();

    assertThat(elements(svg, "script")).isEmpty();
    assertThat(elements(svg, "text")).extracting(Element::getTextContent).containsOnly(label, "1");
  }

  @Test
  void aCurveSpansTheAxes() throws Exception {
    String svg =
        new LineChart("t", "u", "x", new double[] {0, 10}).add("a", new double[] {0, 100}).toSvg();

    List<Element> lines = elements(svg, "line");
    Element zero = lines.get(0);
    Element hundred = lines.get(5);
    assertThat(elements(svg, "polyline").get(0).getAttribute("points"))
        .isEqualTo(
            "%s,%s %s,%s",
            zero.getAttribute("x1"),
            zero.getAttribute("y1"),
            hundred.getAttribute("x2"),
            hundred.getAttribute("y2"));
  }

  @Test
  void refusesValuesThatCannotBeDrawn() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new BarChart("t", "u").add("g", "a", Double.NaN));
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0.01234,0.0123", "98.76,98.8", "100.4,100", "12345.6,'12,346'"})
  void numbersAreShort(double value, String text) {
    assertThat(Svg.number(value)).isEqualTo(text);
  }

  private static double widthOfBar(String svg, String tooltip) throws Exception {
    return Double.parseDouble(bar(svg, tooltip).getAttribute("width"));
  }

  private static Element bar(String svg, String tooltip) throws Exception {
    return elements(svg, "rect").stream()
        .filter(rect -> rect.getTextContent().equals(tooltip))
        .findFirst()
        .orElseThrow();
  }

  private static List<Element> elements(String svg, String tag) throws Exception {
    NodeList found =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(svg)))
            .getElementsByTagName(tag);
    return IntStream.range(0, found.getLength()).mapToObj(i -> (Element) found.item(i)).toList();
  }
}
