package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.webproxy.ProxyCA;

/** One web proxy key pair for all RMs of this JVM. Making one is half of an RM's start-up. */
final class SharedAuthority {
  private static final RMState STATE = ClusterException.attempt("make keys", SharedAuthority::make);

  private SharedAuthority() {}

  /** To be called between the RM's init and its start. */
  static void install(RMContext context) {
    ClusterException.attempt(
        "install the proxy's keys",
        () -> {
          context.getProxyCAManager().recover(STATE);
          return STATE;
        });
  }

  /** Puts the keys into a state that is to be recovered. */
  static void addTo(RMState state) {
    state.getProxyCAState().setCaCert(STATE.getProxyCAState().getCaCert());
    state.getProxyCAState().setCaPrivateKey(STATE.getProxyCAState().getCaPrivateKey());
  }

  private static RMState make() throws Exception {
    ProxyCA authority = new ProxyCA();
    authority.init();
    RMState state = new RMState();
    state.getProxyCAState().setCaCert(authority.getCaCert());
    state.getProxyCAState().setCaPrivateKey(authority.getCaKeyPair().getPrivate());
    return state;
  }
}
