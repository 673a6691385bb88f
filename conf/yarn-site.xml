<?xml version="1.0" encoding="UTF-8"?>
<!--
  Switches on Heddle's scheduler and its interceptor. Merge the part that you want into your own
  yarn-site.xml; docs/install.md and docs/opportunistic.md give the order of restarts. The demo
  runs on this very file and adds only addresses, folders and sizes. docs/settings.md lists
  Heddle's own optional settings.
-->
<configuration>

  <!-- yarn-rm-plugin, on the ResourceManager -->

  <property>
    <!-- The Capacity Scheduler with Heddle's node lookup. Policies: capacity-scheduler.xml. -->
    <name>yarn.resourcemanager.scheduler.class</name>
    <value>io.heddle.rm.HeddleScheduler</value>
  </property>

  <!-- yarn-nm-interceptor, on the ResourceManager -->

  <property>
    <!-- Makes the RM track opportunistic containers and the nodes' queues. -->
    <name>yarn.resourcemanager.opportunistic-container-allocation.enabled</name>
    <value>true</value>
  </property>
  <property>
    <!-- Verifies and records the containers that NodeManagers allocate. -->
    <name>yarn.resourcemanager.application-master-service.processors</name>
    <value>io.heddle.opportunistic.rm.OpportunisticProcessor</value>
  </property>

  <!-- yarn-nm-interceptor, on the NodeManagers -->

  <property>
    <!-- How many opportunistic containers may wait on a node. At 0, none can. -->
    <name>yarn.nodemanager.opportunistic-containers-max-queue-length</name>
    <value>10</value>
  </property>
  <property>
    <!-- Sends the calls of this node's ApplicationMasters through the pipeline below. -->
    <name>yarn.nodemanager.amrmproxy.enabled</name>
    <value>true</value>
  </property>
  <property>
    <!-- Heddle comes first. The last interceptor is the one that calls the RM. -->
    <name>yarn.nodemanager.amrmproxy.interceptor-class.pipeline</name>
    <value>io.heddle.opportunistic.nm.OpportunisticInterceptor,org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor</value>
  </property>
  <property>
    <!-- Must stay off: Hadoop's own distributed scheduler would take the asks before Heddle. -->
    <name>yarn.nodemanager.distributed-scheduling.enabled</name>
    <value>false</value>
  </property>
  <property>
    <!--
      Tells the containers of this node where its proxy listens. Set it on exactly the
      NodeManagers whose proxy is on.
    -->
    <name>yarn.nodemanager.admin-env.YARN_AM_SCHEDULER</name>
    <value>{{NM_HOST}}:8049</value>
  </property>

  <!-- yarn-nm-interceptor, on every node and every client, before any proxy is switched on -->

  <property>
    <!--
      A proxy replaces the token of each ApplicationMaster on its node, and one that still dials
      the RM then fails with InvalidToken. With this value an AM dials the proxy where there is
      one, and everything else dials the RM. With HA, do the same for each key that ends in an
      RM's id.
    -->
    <name>yarn.resourcemanager.scheduler.address</name>
    <value>${env.YARN_AM_SCHEDULER:-${yarn.resourcemanager.hostname}:8030}</value>
  </property>

</configuration>
