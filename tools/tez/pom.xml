<?xml version="1.0" encoding="UTF-8"?>
<!-- Tez's jars, without Hadoop's, for the tests that run its word count on the local cluster. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.heddle</groupId>
    <artifactId>heddle</artifactId>
    <version>0.2.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>tools-tez</artifactId>
  <packaging>pom</packaging>
  <name>Heddle tools: Tez</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <tez.version>0.10.4</tez.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.tez</groupId>
      <artifactId>tez-examples</artifactId>
      <version>${tez.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.tez</groupId>
      <artifactId>tez-dag</artifactId>
      <version>${tez.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <!-- Hadoop's own copies must be in force. -->
              <excludeGroupIds>commons-cli,org.slf4j,ch.qos.reload4j,io.netty</excludeGroupIds>
              <outputDirectory>${project.build.directory}/jars</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
