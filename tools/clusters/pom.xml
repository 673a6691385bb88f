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
  <artifactId>tools-clusters</artifactId>
  <name>Heddle tools: clusters</name>
  <description>The simulated and the local cluster, and sample jobs</description>

  <dependencies>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>yarn-rm-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>yarn-nm-interceptor</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>yarn-am-allocator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-test</artifactId>
      <version>5.2.0</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
