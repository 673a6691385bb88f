<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.heddle</groupId>
    <artifactId>tools</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>tools-bench</artifactId>
  <name>Heddle tools: benchmarks</name>
  <description>The subcommands of heddle bench</description>

  <dependencies>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>tools-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>tools-cli</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
