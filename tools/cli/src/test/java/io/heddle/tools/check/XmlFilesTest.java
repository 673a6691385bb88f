package io.heddle.tools.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.CommandRun;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XmlFilesTest {
  private static final String OPEN = "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>";
  private static final String CLOSE = "</configuration>";

  @TempDir Path folder;
  private final List<Finding> findings = new ArrayList<>();

  @Test
  @Tag("every-version")
  void readsWhatHadoopReads() throws Exception {
    write(
        "parts/one.xml",
        OPEN + property("t.included", "1") + "<xi:include href='two.xml'/>" + CLOSE);
    write("two.xml", property("t.nested", "beside the first file"));
    write("parts/two.xml", property("t.nested", "beside the including file"));
    write("by path.xml", property("t.absolute", "3"));
    write("url.xml", property("t.url", "4"));
    write("entity.xml", property("t.entity", "5"));
    write(
        "yarn-site.xml",
        """
        <!DOCTYPE configuration [<!ENTITY part SYSTEM "entity.xml"><!ENTITY word "six">]>
        <configuration xmlns:xi="http://www.w3.org/2001/XInclude">
          <property><name>t.included</name><value>0</value></property>
          <xi:include href="parts/one.xml"/>
          <xi:include href="%s"/>
          <xi:include href="%s"><xi:fallback><property name="t.unused" value="1"/></xi:fallback></xi:include>
          <xi:include href="none.xml"><xi:fallback><property name="t.fallback" value="1"/></xi:fallback></xi:include>
          &part;
          <property><name>
            t.padded </name><description>words</description><value> a
          </value></property>
          <property><value>a<!-- and -->&amp;<![CDATA[<b>]]>&word;</value><name>t.text</name></property>
          <property><name>t.twice</name><value>1</value></property>
          <property><name>t.twice</name><value>2</value></property>
          <property><name>t.twice</name><value/></property>
          <property><name>t.final</name><value>1</value><final>true</final></property>
          <property><name>t.final</name><value>2</value></property>
          <property><name>t.not-final</name><value>1</value><final> true </final></property>
          <property><name>t.not-final</name><value>2</value></property>
          <property name="t.empty-final" final="true"/>
          <property name="t.empty-final" value="2"/>
          <property><name>t.variable</name><value>${t.twice}${env.HEDDLE_UNSET:-x}${t.unset}</value></property>
          <!-- <property><name>t.comment</name><value>1</value></property> -->
        </configuration>
        """
            .formatted(folder.resolve("by path.xml"), folder.resolve("url.xml").toUri()));

    Configuration ours = new ConfFolder(folder, findings::add).site().conf();

    try (URLClassLoader classpath = new URLClassLoader(new URL[] {folder.toUri().toURL()}, null)) {
      Configuration hadoops = new Configuration(false);
      hadoops.setClassLoader(classpath);
      hadoops.addResource("yarn-site.xml");
      assertThat(ours.getPropsWithPrefix("t."))
          .isEqualTo(hadoops.getPropsWithPrefix("t."))
          .hasSize(12);
    }
    assertThat(findings).isEmpty();
  }

  @Test
  void knowsTheFileAndLineOfEachKey() throws Exception {
    write(
        "parts/more.xml",
        OPEN + "\n\n<property>\n<name>b</name><value>1</value></property>" + CLOSE);
    write(
        "yarn-site.xml",
        OPEN + "\n" + property("a", "1") + "<xi:include href='parts/more.xml'/>" + CLOSE);

    assertThat(new XmlFiles(folder, Map.of(), findings::add).read("yarn-site.xml"))
        .extracting(Property::place)
        .containsExactly("yarn-site.xml:2", "parts/more.xml:4");
  }

  @Test
  void warnsOfAnIncludeThatADaemonMayNotFind() throws Exception {
    write("shared.xml", property("a", "1"));
    write("conf/yarn-site.xml", OPEN + "<xi:include href='../shared.xml'/>" + CLOSE);

    assertThat(new XmlFiles(folder.resolve("conf"), Map.of(), findings::add).read("yarn-site.xml"))
        .hasSize(1);
    assertThat(findings).extracting(Finding::fix).containsExactly("Write an absolute path.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OPEN + "<xi:include href='http://HOST/a.xml'/>" + CLOSE,
        OPEN + "<include href=' HTTP://HOST/a.xml'><fallback/></include>" + CLOSE,
        OPEN + "<xi:include href='jar:http://HOST/a.jar!/a.xml'/>" + CLOSE,
        OPEN + "<xi:include href='file://HOST/a.xml'/>" + CLOSE,
        "<!DOCTYPE configuration SYSTEM 'http://HOST/a.dtd'>" + OPEN + CLOSE,
        "<!DOCTYPE configuration [<!ENTITY a SYSTEM 'http://HOST/a'>]>" + OPEN + "&a;" + CLOSE,
        "<!DOCTYPE configuration [<!ENTITY a SYSTEM '//HOST/a'>]>" + OPEN + "&a;" + CLOSE,
        "<!DOCTYPE configuration [<!ENTITY % a SYSTEM 'ftp://HOST/a'>%a;]>" + OPEN + CLOSE
      })
  @Timeout(value = 60, threadMode = ThreadMode.SEPARATE_THREAD)
  void opensNoConnection(String xml) throws IOException {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server
          .bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0))
          .configureBlocking(false);
      write("remote.xml", xml.replace("HOST", "127.0.0.1:" + server.socket().getLocalPort()));
      write("yarn-site.xml", OPEN + "<xi:include href='remote.xml'/>" + CLOSE);

      assertOneLine(folder, "remote.xml:1: ", "is not a local file");
      assertThat(server.accept()).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "\"\" | yarn-site.xml:1: not valid XML",
        "<configuration>~<property>~</configuration> | yarn-site.xml:3: not valid XML",
        "<configuration><include href='gone.xml'/></configuration> | gone.xml does not exist",
        "<configuration><include href='./yarn-site.xml'/></configuration> | includes itself",
        "<configuration><include href='.'/></configuration> | not a file",
        "<?xml version='1.0' encoding='klingon'?><configuration/> | yarn-site.xml",
        "<configuration/> | capacity-scheduler.xml: no such file in"
      })
  void aBrokenFileGetsOneLine(String xml, String message) throws IOException {
    write("yarn-site.xml", xml.replace('~', '\n'));

    assertOneLine(folder, message);
  }

  @Test
  void aMissingFileOrFolderGetsOneLine() throws IOException {
    assertOneLine(folder, "yarn-site.xml: no such file in " + folder);
    assertOneLine(folder.resolve("none"), "no such folder");
    assertOneLine(write("yarn-site.xml", OPEN + CLOSE), "not a folder");
  }

  @Test
  void refusesFilesThatGrowWithoutBound() throws IOException {
    write("empty.xml", OPEN + CLOSE);
    write("many.xml", OPEN + "<xi:include href='empty.xml'/>".repeat(300) + CLOSE);
    write("large.xml", " ".repeat(17 << 20));
    StringBuilder entities = new StringBuilder("<!ENTITY e0 'x'>");
    for (int i = 1; i < 10; i++) {
      entities.append("<!ENTITY e%s '%s'>".formatted(i, ("&e" + (i - 1) + ";").repeat(10)));
    }
    write("entities.xml", "<!DOCTYPE c [" + entities + "]><c>&e9;</c>");

    assertThatThrownBy(() -> new XmlFiles(folder, Map.of(), findings::add).read("many.xml"))
        .hasMessageContaining("limit of 200 files");
    assertThatThrownBy(() -> new XmlFiles(folder, Map.of(), findings::add).read("large.xml"))
        .hasMessageContaining("limit of 16 MiB");
    assertThatThrownBy(() -> new XmlFiles(folder, Map.of(), findings::add).read("entities.xml"))
        .hasMessageContaining("entity expansions");
  }

  private static void assertOneLine(Path folder, String... parts) {
    CommandRun run = CommandRun.of("check", folder);

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).contains(parts);
  }

  private static String property(String key, String value) {
    return "<property><name>" + key + "</name><value>" + value + "</value></property>";
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }
}
