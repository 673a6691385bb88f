<?xml version="1.0" encoding="UTF-8"?>
<!--
  Switches on Heddle's scheduler and its interceptor. Merge the part that you want into your own
  yarn-site.xml; docs/install.md and docs/opportunistic.md give the order of restarts. The demo runs
  on this very file and adds only addresses, folders and sizes. docs/settings.md lists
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
    <!-- Sends the calls of ApplicationMasters that opt in through the pipeline below. -->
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
      Reports what containers use, and guards lent room; for that it needs no other key. It also
      lets every ApplicationMaster that has not opted in dial the RM as before, and keeps the queue
      from holding guaranteed containers back. Never leave it out.
    -->
    <name>yarn.nodemanager.container-state-transition-listener.classes</name>
    <value>io.heddle.opportunistic.nm.OpportunisticListener</value>
  </property>

</configuration>
