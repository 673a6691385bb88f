<?xml version="1.0" encoding="UTF-8"?>
<!-- The release archive. It carries the default Hadoop, so its commands need only Java 17. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>../..</directory>
      <outputDirectory/>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>LICENSE</include>
        <include>conf/**</include>
        <include>docs/**</include>
        <include>examples/*.csv</include>
        <include>examples/capacity-scheduler.xml</include>
        <include>examples/src/**</include>
        <include>tools/hadoop/pom.xml</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>../..</directory>
      <outputDirectory/>
      <fileMode>0755</fileMode>
      <includes>
        <include>bin/heddle</include>
        <include>tools/hadoop/fetch</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>target/lib</directory>
      <outputDirectory>lib</outputDirectory>
      <includes>
        <include>**/*.jar</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>../hadoop/target/jars</directory>
      <outputDirectory>tools/hadoop</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
