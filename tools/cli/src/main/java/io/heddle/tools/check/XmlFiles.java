package io.heddle.tools.check;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.LocatorImpl;

/**
 * Lists the properties of Hadoop's XML files, with includes and entities in place.
 *
 * <p>Hadoop's own parser keeps no line numbers, forgets duplicates, and fetches any URL that a file
 * names. This one follows local files only. A test holds it to the results of Hadoop's.
 */
final class XmlFiles {
  private static final int LARGEST_MIB = 16;
  private static final int MOST_FILES = 200;
  private static final int MOST_PROPERTIES = 200_000;
  private static final Pattern URL = Pattern.compile("(?s)\\s*\\p{Alpha}[\\p{Alnum}+.-]+:.*");

  private final Path folder;
  private final Map<String, byte[]> replaced;
  private final Consumer<Finding> findings;
  private final Deque<Path> open = new ArrayDeque<>();
  private int filesRead;

  /** Takes, by their names in the folder, the content to read in place of some files'. */
  XmlFiles(Path folder, Map<String, byte[]> replaced, Consumer<Finding> findings) {
    this.replaced = replaced;
    this.folder = folder.toAbsolutePath();
    this.findings = findings;
  }

  boolean exists(String name) {
    return Files.exists(folder.resolve(name));
  }

  List<Property> read(String name) throws BrokenFileException {
    if (!exists(name)) {
      throw new BrokenFileException(name, "no such file in " + folder.normalize());
    }
    List<Property> properties = new ArrayList<>();
    parse(folder.resolve(name), properties);
    return properties;
  }

  private void parse(Path file, List<Property> properties) throws BrokenFileException {
    Handler handler = new Handler(file, properties);
    try (InputStream in = openChecked(file)) {
      open.push(file.toRealPath());
      // The JDK's own, whatever parser an installed Hadoop brings.
      SAXParserFactory factory =
          SAXParserFactory.newInstance(
              "com.sun.org.apache.xerces.internal.jaxp.SAXParserFactoryImpl", null);
      factory.setNamespaceAware(true);
      factory.newSAXParser().parse(in, handler, file.toUri().toString());
      open.pop();
    } catch (SAXParseException e) {
      throw new BrokenFileException(
          handler.place(e.getSystemId(), e.getLineNumber()), "not valid XML: " + e.getMessage());
    } catch (SAXException e) {
      throw e.getException() instanceof BrokenFileException broken
          ? broken
          : new BrokenFileException(nameOf(file), "not valid XML: " + e.getMessage());
    } catch (AccessDeniedException e) {
      throw new BrokenFileException(nameOf(file), "no permission to read " + e.getFile());
    } catch (IOException e) {
      throw new BrokenFileException(nameOf(file), "cannot be read: " + e.getMessage());
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  private InputStream openChecked(Path file) throws BrokenFileException, IOException {
    if (!Files.isRegularFile(file)) {
      throw new BrokenFileException(
          nameOf(file), Files.exists(file) ? "not a file" : "no such file");
    }
    if (Files.size(file) > (long) LARGEST_MIB << 20) {
      throw new BrokenFileException(
          nameOf(file), "larger than the limit of " + LARGEST_MIB + " MiB");
    }
    if (++filesRead > MOST_FILES) {
      throw new BrokenFileException(
          nameOf(file), "more than the limit of " + MOST_FILES + " files");
    }
    byte[] content = replaced.get(nameOf(file));
    return content == null ? Files.newInputStream(file) : new ByteArrayInputStream(content);
  }

  private String nameOf(Path file) {
    Path normal = file.normalize();
    return (normal.startsWith(folder.normalize()) ? folder.normalize().relativize(normal) : normal)
        .toString();
  }

  /** Returns the file of a URL, or null for any other URL. Java opens file://host/ by FTP. */
  private static @Nullable Path localFile(String url) {
    try {
      URI uri =
          new URI(url.strip().replace(" ", "%20").replaceFirst("^file://localhost/", "file:/"));
      return "file".equalsIgnoreCase(uri.getScheme()) ? Path.of(uri) : null;
    } catch (URISyntaxException | IllegalArgumentException e) {
      return null;
    }
  }

  /** Reads one file. As in Hadoop, an element counts by its local name, wherever it stands. */
  private final class Handler extends DefaultHandler {
    private final Path file;
    private final List<Property> properties;
    private final StringBuilder text = new StringBuilder();
    private Locator locator = new LocatorImpl();
    private @Nullable String key;
    private @Nullable String value;
    private boolean isFinal;
    private String place = "";
    private @Nullable String missingInclude;
    private boolean inFallback;

    Handler(Path file, List<Property> properties) {
      this.file = file;
      this.properties = properties;
    }

    @Override
    public void setDocumentLocator(Locator locator) {
      this.locator = locator;
    }

    @Override
    public InputSource resolveEntity(String publicId, String url) throws IOException, SAXException {
      try {
        InputSource source = new InputSource(openChecked(requireLocal(url)));
        source.setSystemId(url);
        return source;
      } catch (BrokenFileException e) {
        throw new SAXException(e);
      }
    }

    @Override
    public void startElement(String uri, String element, String qualified, Attributes attributes)
        throws SAXException {
      switch (element) {
        case "property" -> {
          key = attributes.getValue("name");
          value = attributes.getValue("value");
          isFinal = "true".equals(attributes.getValue("final"));
          place = here();
        }
        case "name", "value", "final" -> text.setLength(0);
        case "include" -> include(attributes.getValue("href"));
        case "fallback" -> inFallback = true;
        default -> {}
      }
    }

    @Override
    public void characters(char[] characters, int start, int length) {
      text.append(characters, start, length);
    }

    @Override
    public void endElement(String uri, String element, String qualified) throws SAXException {
      switch (element) {
        case "name" -> {
          key = text.isEmpty() ? key : text.toString().trim();
          place = here();
        }
        case "value" -> value = text.isEmpty() ? value : text.toString();
        case "final" -> isFinal = "true".contentEquals(text);
        case "include" -> {
          if (missingInclude != null && !inFallback) {
            throw broken("the included file " + missingInclude + " does not exist");
          }
          missingInclude = null;
          inFallback = false;
        }
        case "property" -> {
          if (key != null && (!inFallback || missingInclude != null)) {
            properties.add(new Property(key, value, isFinal, place));
          }
          if (properties.size() > MOST_PROPERTIES) {
            throw broken("more than the limit of " + MOST_PROPERTIES + " properties");
          }
        }
        default -> {}
      }
    }

    /** A daemon finds a relative include on its classpath, which has the folder on it. */
    private void include(@Nullable String href) throws SAXException {
      if (href == null) {
        return;
      }
      boolean isUrl = URL.matcher(href).matches() && !exists(href);
      Path included = isUrl ? requireLocal(href) : folder.resolve(href);
      if (!Files.exists(included)) {
        missingInclude = href;
        return;
      }
      if (!isUrl && !Path.of(href).isAbsolute() && Path.of(href).normalize().startsWith("..")) {
        findings.accept(
            new Finding(
                Finding.Severity.WARNING,
                here(),
                "include",
                href + " is outside this folder.",
                "A daemon looks for it from its working directory, and may not start.",
                "Write an absolute path."));
      }
      try {
        if (open.contains(included.toRealPath())) {
          throw broken(href + " includes itself");
        }
        parse(included, properties);
      } catch (BrokenFileException e) {
        throw new SAXException(e);
      } catch (IOException e) {
        throw broken(href + " cannot be read: " + e.getMessage());
      }
    }

    private Path requireLocal(String url) throws SAXException {
      Path local = localFile(url);
      if (local == null) {
        throw broken(
            url
                + " is not a local file, and check opens no connection; check a copy that names one");
      }
      return local;
    }

    private SAXException broken(String cause) {
      return new SAXException(new BrokenFileException(here(), cause));
    }

    private String here() {
      return place(locator.getSystemId(), locator.getLineNumber());
    }

    String place(@Nullable String url, int line) {
      Path source = Objects.requireNonNullElse(url == null ? null : localFile(url), file);
      return nameOf(source) + (line > 0 ? ":" + line : "");
    }
  }
}
