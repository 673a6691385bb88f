package io.heddle.tools.it.rm.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a Hadoop in which one internal name has changed, the scheduler says so and does not start. */
@Tag("every-version")
class OtherHadoopTest {
  private static final String SCHEDULERS = "org.apache.hadoop.yarn.server.resourcemanager.";

  @ParameterizedTest
  @CsvSource({
    "completedContainerInternal, CapacityScheduler has no completedContainerInternal(RMContainer",
    "refreshMaximumAllocation, CapacityScheduler has no refreshMaximumAllocation(Resource)",
    "getPreferredNodeIterator, AppPlacementAllocator has no getPreferredNodeIterator(",
    "createResourceCommitRequest, CapacityScheduler has no createResourceCommitRequest("
  })
  void theSchedulerRefusesToStart(String renamedMethod, String reason) throws Exception {
    Class<?> type = new Renaming(renamedMethod).loadClass("io.heddle.rm.HeddleScheduler");
    Service scheduler = (Service) type.getConstructor().newInstance();

    assertThatThrownBy(() -> scheduler.init(new YarnConfiguration()))
        .hasMessageContaining("cannot run on Hadoop " + VersionInfo.getVersion())
        .hasMessageContaining(reason)
        .hasMessageContaining("Set yarn.resourcemanager.scheduler.class to");
  }

  /** Loads the ResourceManager anew, with one name changed throughout, and Heddle unchanged. */
  private static final class Renaming extends ClassLoader {
    private final String name;

    Renaming(String name) {
      super(OtherHadoopTest.class.getClassLoader());
      this.name = name;
    }

    @Override
    protected Class<?> loadClass(String className, boolean resolve) throws ClassNotFoundException {
      boolean hadoops = className.startsWith(SCHEDULERS);
      if (!hadoops && !className.startsWith("io.heddle.rm.")) {
        return super.loadClass(className, resolve);
      }
      Class<?> loaded = findLoadedClass(className);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream in = getResourceAsStream(className.replace('.', '/') + ".class")) {
        if (in == null) {
          throw new ClassNotFoundException(className);
        }
        String code = new String(in.readAllBytes(), ISO_8859_1);
        // A name of the same length leaves the class file valid.
        byte[] bytes =
            (hadoops ? code.replace(name, "x" + name.substring(1)) : code).getBytes(ISO_8859_1);
        return defineClass(className, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(className, e);
      }
    }
  }
}
