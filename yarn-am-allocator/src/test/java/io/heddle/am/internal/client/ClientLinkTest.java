package io.heddle.am.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.internal.state.World;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

class ClientLinkTest {
  private static final AMRMClientAsync.AbstractCallbackHandler NO_HANDLER = null;

  /** Hadoop's client, noting each call that a heartbeat could have come just before. */
  private static final class Watched extends AMRMClientImpl<ContainerRequest> {
    int openings;

    @Override
    public void addContainerRequest(ContainerRequest request) {
      openings += Thread.holdsLock(this) ? 0 : 1;
      super.addContainerRequest(request);
    }

    @Override
    public void removeContainerRequest(ContainerRequest request) {
      openings += Thread.holdsLock(this) ? 0 : 1;
      super.removeContainerRequest(request);
    }

    int asked() {
      return ask.iterator().next().getNumContainers();
    }
  }

  @Test
  void asynchronousClientTakesAWholeRoundUnderOneHoldOfItsMonitor() {
    World world = new World(1);
    world.request(World.group("tasks", 50));
    Watched client = new Watched();
    ClientLink link =
        ClientLink.to(AMRMClientAsync.createAMRMClientAsync(client, 1000, NO_HANDLER));
    client.init(new YarnConfiguration());

    link.ask(world.latest());
    assertThat(client.asked()).isEqualTo(50);
    assertThat(client.openings).isOne();

    link.withdraw(world.latest());
    assertThat(client.asked()).isZero();
    assertThat(client.openings).isEqualTo(2);
  }
}
