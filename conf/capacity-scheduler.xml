<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two queues, each with a placement policy of its own. The demo runs on this very file.

  With HeddleScheduler you need none of the keys below. This one packs a queue, and names no class
  that could outlive the jar:

  <property>
    <name>yarn.scheduler.capacity.root.packed.heddle.policy</name>
    <value>pack</value>
  </property>

  Hadoop's keys, which follow, work under the stock scheduler too. docs/policies.md helps to
  choose, and docs/settings.md lists the policies' settings.
-->
<configuration>

  <!-- Policies -->

  <property>
    <!-- The stock scheduler uses policies only with this on. HeddleScheduler takes either value. -->
    <name>yarn.scheduler.capacity.multi-node-placement-enabled</name>
    <value>true</value>
  </property>
  <property>
    <!-- The names are yours to choose. -->
    <name>yarn.scheduler.capacity.multi-node-sorting.policy.names</name>
    <value>spread,pack</value>
  </property>
  <property>
    <!-- The least utilised node first. -->
    <name>yarn.scheduler.capacity.multi-node-sorting.policy.spread.class</name>
    <value>io.heddle.rm.policy.SpreadPolicy</value>
  </property>
  <property>
    <!-- The tightest fit first: large requests stay placeable and whole hosts stay empty. -->
    <name>yarn.scheduler.capacity.multi-node-sorting.policy.pack.class</name>
    <value>io.heddle.rm.policy.PackPolicy</value>
  </property>
  <property>
    <!-- For the queues that name no policy. -->
    <name>yarn.scheduler.capacity.multi-node-sorting.policy</name>
    <value>spread</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.packed.multi-node-sorting.policy</name>
    <value>pack</value>
  </property>

  <!--
    Policies count the resource types that the scheduler counts, which by default is memory alone.
    To rank by vcores and GPUs too:

    <property>
      <name>yarn.scheduler.capacity.resource-calculator</name>
      <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
    </property>

    A policy's settings sit beside its class. To pack each node only up to 90%:

    <property>
      <name>yarn.scheduler.capacity.multi-node-sorting.policy.pack.threshold</name>
      <value>0.9</value>
    </property>
  -->

  <!-- Queues: all Hadoop's own settings -->

  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>default,packed</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>80</value>
  </property>
  <property>
    <!-- One user may fill the cluster while nobody else wants it. -->
    <name>yarn.scheduler.capacity.root.default.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.packed.capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.packed.user-limit-factor</name>
    <value>5</value>
  </property>
  <property>
    <!-- Room for several ApplicationMasters on a small cluster. -->
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.5</value>
  </property>

</configuration>
