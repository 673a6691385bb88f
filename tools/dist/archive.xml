<?xml version="1.0" encoding="UTF-8"?>
<!-- The release archive. It carries the default Hadoop, so its commands need only Java. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <componentDescriptors>
    <componentDescriptor>files.xml</componentDescriptor>
  </componentDescriptors>
  <fileSets>
    <fileSet>
      <directory>../hadoop/target/jars</directory>
      <outputDirectory>tools/hadoop</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
