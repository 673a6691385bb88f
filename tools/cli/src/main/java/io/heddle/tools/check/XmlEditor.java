package io.heddle.tools.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.translate.NumericEntityEscaper;

/**
 * Changes properties in the text of one well-formed file, and leaves every other byte as it is. No
 * parser can write a file back so. Each byte is read as one character and only ASCII is written,
 * which suits every encoding that extends ASCII. In any other, such as UTF-16, it finds no element
 * and so changes nothing.
 */
final class XmlEditor {
  static final String IF_UTF_16 = "if it is in UTF-16, save the file as UTF-8";

  private static final Pattern COMMENT_OR_DATA =
      Pattern.compile("(?s)(<!--.*?-->)|<!\\[CDATA\\[.*?]]>");
  private static final String ATTRIBUTES = "(?:\\s+[\\w:.-]+\\s*=\\s*(?:\"[^\"]*\"|'[^']*'))*\\s*";
  private static final Pattern PROPERTY = element("property");
  private static final Pattern ROOT_END =
      Pattern.compile("</configuration\\s*>|<configuration" + ATTRIBUTES + "(/>)");

  private final String name;
  private final String newline;
  private String text;

  XmlEditor(String name, byte[] content) {
    this.name = name;
    this.text = new String(content, ISO_8859_1);
    this.newline = text.contains("\r\n") ? "\r\n" : "\n";
  }

  byte[] content() {
    return text.getBytes(ISO_8859_1);
  }

  /** Gives every property of this name the value. */
  void set(String key, String value) {
    String escaped = escape(value);
    for (MatchResult property : lastFirst(key)) {
      Optional<MatchResult> part = find(property, "value");
      if (part.isEmpty() || part.get().group(1) == null) {
        replace(
            property.start(),
            property.end(),
            propertyText(key, value, "", "") + commentsIn(property.start(), property.end(), ""));
      } else {
        int start = property.start() + part.get().start(1);
        int end = property.start() + part.get().end(1);
        replace(start, end, escaped + commentsIn(start, end, ""));
      }
    }
  }

  /** Removes every property of this name, and the lines that only it stood on. Comments stay. */
  void remove(String key) {
    for (MatchResult property : lastFirst(key)) {
      String indent = text.substring(lineStart(property.start()), property.start());
      int lineEnd = text.indexOf('\n', property.end()) + 1;
      boolean alone =
          indent.isBlank() && lineEnd > 0 && text.substring(property.end(), lineEnd).isBlank();
      String comments =
          commentsIn(property.start(), property.end(), alone ? newline + indent : " ");
      if (alone && comments.isEmpty()) {
        replace(property.start() - indent.length(), lineEnd, "");
      } else {
        replace(property.start(), property.end(), comments);
      }
    }
  }

  /** Adds a property at the end, laid out as the file's last one is. */
  void add(String key, String value) throws BrokenFileException {
    MatchResult end =
        ROOT_END
            .matcher(withoutComments())
            .results()
            .reduce((first, last) -> last)
            .orElseThrow(
                () ->
                    new BrokenFileException(
                        name, "has no <configuration> to add " + key + " to; " + IF_UTF_16));
    if (end.group(1) != null) {
      replace(end.start(1), end.end(1), ">" + newline + "</configuration>");
      add(key, value);
      return;
    }
    String outer = "  ";
    String inner = newline + "    ";
    Optional<MatchResult> model =
        PROPERTY.matcher(withoutComments()).results().reduce((first, last) -> last);
    if (model.isPresent()) {
      outer = indentAt(model.get().start());
      int nameAt = model.get().group().indexOf("<name");
      inner =
          model.get().group().contains("\n") && nameAt >= 0
              ? newline + indentAt(model.get().start() + nameAt)
              : "";
    }
    String added =
        outer + propertyText(key, value, inner, inner.isEmpty() ? "" : newline + outer) + newline;
    int line = lineStart(end.start());
    if (text.substring(line, end.start()).isBlank()) {
      replace(line, line, added);
    } else {
      replace(end.start(), end.start(), newline + added);
    }
  }

  private static String propertyText(
      String key, String value, String beforePart, String beforeEnd) {
    return "<property>%s<name>%s</name>%s<value>%s</value>%s</property>"
        .formatted(beforePart, escape(key), beforePart, escape(value), beforeEnd);
  }

  /** The properties of one name, in an order in which an edit of one does not move the next. */
  private List<MatchResult> lastFirst(String key) {
    List<MatchResult> found = new ArrayList<>();
    PROPERTY
        .matcher(withoutComments())
        .results()
        .filter(property -> property.group().contains(key))
        .filter(
            property ->
                find(property, "name")
                    .map(part -> part.group(1))
                    .map(String::strip)
                    .orElse("")
                    .equals(key))
        .forEach(property -> found.add(0, property));
    return found;
  }

  /** Finds a property's name or value, as an element or else an attribute. Group 1 is its text. */
  private static Optional<MatchResult> find(MatchResult property, String part) {
    Pattern attribute =
        Pattern.compile(
            "^<property" + ATTRIBUTES + "\\s" + part + "\\s*=\\s*[\"']((?<=\")[^\"]*|[^']*)");
    return element(part)
        .matcher(property.group())
        .results()
        .findFirst()
        .or(() -> attribute.matcher(property.group()).results().findFirst());
  }

  /** Group 1 is the content, or null for an empty-element tag. */
  private static Pattern element(String tag) {
    return Pattern.compile("(?s)<" + tag + ATTRIBUTES + "(?:/>|>(.*?)</" + tag + "\\s*>)");
  }

  /** The text with spaces in place of comments, and of the markup in and around CDATA. */
  private String withoutComments() {
    return COMMENT_OR_DATA
        .matcher(text)
        .replaceAll(
            found ->
                found.group(1) != null
                    ? " ".repeat(found.group().length())
                    : Matcher.quoteReplacement(
                        found
                            .group()
                            .replace("<![CDATA[", " ".repeat(9))
                            .replace("]]>", "   ")
                            .replace('<', ' ')));
  }

  private String commentsIn(int start, int end, String between) {
    return COMMENT_OR_DATA
        .matcher(text.substring(start, end))
        .results()
        .filter(found -> found.group(1) != null)
        .map(MatchResult::group)
        .collect(Collectors.joining(between));
  }

  private String indentAt(int index) {
    String line = text.substring(lineStart(index), index);
    return line.substring(0, line.length() - line.stripLeading().length());
  }

  private int lineStart(int index) {
    return text.lastIndexOf('\n', index - 1) + 1;
  }

  private void replace(int start, int end, String replacement) {
    text = text.substring(0, start) + replacement + text.substring(end);
  }

  private static String escape(String value) {
    return StringEscapeUtils.ESCAPE_XML10.with(NumericEntityEscaper.above(0x7E)).translate(value);
  }
}
