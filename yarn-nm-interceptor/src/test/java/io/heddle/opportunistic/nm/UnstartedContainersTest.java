package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.model.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMLeveldbStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnstartedContainersTest {
  @TempDir Path folder;

  /** One container of 3 GB runs on a node of 4 GB, and another is queued. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "waits for room,   2048, false, false, QUEUED -1000",
    "would start now,  1024, false, false, COMPLETED -102",
    "needs its files,  2048, true,  false, COMPLETED -102",
    "has been stopped, 2048, false, true,  COMPLETED -102"
  })
  void onlyAQueuedContainerThatHadoopCanStartLaterStaysQueued(
      String name, long memoryMb, boolean hasFiles, boolean stopped, String expected)
      throws IOException {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.NM_RECOVERY_DIR, folder.toString());
    try (NMStateStoreService store = new NMLeveldbStateStoreService()) {
      store.init(conf);
      store.start();
      store.storeContainerLaunched(queue(store, 1, 3072, true));
      ContainerId queued = queue(store, 2, memoryMb, hasFiles);
      if (stopped) {
        store.storeContainerKilled(queued);
      }

      UnstartedContainers.handBack(store, new Size(4096, 4));

      assertThat(RecoveredContainers.storedIn(store))
          .map(state -> state.getStatus() + " " + state.getExitCode())
          .containsExactly("LAUNCHED -1000", expected);
    }
  }

  private static ContainerId queue(
      NMStateStoreService store, int number, long memoryMb, boolean hasFiles) throws IOException {
    ContainerId id =
        ContainerId.newContainerId(
            ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1), number);
    Resource size = Resource.newInstance(memoryMb, 1);
    byte[] identifier =
        new ContainerTokenIdentifier(id, "host:1", "user", size, 0, 0, 0, Priority.UNDEFINED, 0)
            .getBytes();
    Map<String, LocalResource> files =
        hasFiles ? Map.of("job.jar", Records.newRecord(LocalResource.class)) : Map.of();
    ContainerLaunchContext launch = Records.newRecord(ContainerLaunchContext.class);
    launch.getLocalResources().putAll(files);
    launch.setCommands(List.of("true"));
    Token token =
        Token.newInstance(identifier, ContainerTokenIdentifier.KIND.toString(), new byte[0], "");
    store.storeContainer(id, 0, 0, StartContainerRequest.newInstance(launch, token));
    store.storeContainerQueued(id);
    return id;
  }
}
