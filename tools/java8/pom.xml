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
  <artifactId>tools-java8</artifactId>
  <name>Heddle tools: for Java 8 to 16</name>
  <description>Rewrites the command's classes for older Javas, into target/lib</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.heddle</groupId>
      <artifactId>tools-bench</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>xyz.wagyourtail.jvmdowngrader</groupId>
      <artifactId>jvmdowngrader</artifactId>
      <version>1.3.3</version>
      <classifier>all</classifier>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>archive</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <property name="out" value="${project.build.directory}"/>
                    <delete dir="${out}/lib"/>
                    <delete dir="${out}/rewritten"/>
                    <delete file="${out}/merged.jar"/>
                    <mkdir dir="${out}/lib"/>
                    <jar destfile="${out}/merged.jar">
                      <manifest>
                        <attribute name="Implementation-Version" value="${project.version}"/>
                      </manifest>
                      <fileset dir="${project.build.outputDirectory}" excludes="sun/**"/>
                      <zipfileset src="${io.heddle:tools-clusters:jar}"/>
                      <zipfileset src="${io.heddle:tools-cli:jar}"/>
                      <zipfileset src="${io.heddle:tools-bench:jar}"/>
                    </jar>
                    <!-- The rewritten classes call it in place of later Javas' methods. -->
                    <copy file="${xyz.wagyourtail.jvmdowngrader:jvmdowngrader:jar:all}"
                          tofile="${out}/lib/jvmdowngrader.jar"/>
                    <presetdef name="downgrader">
                      <java jar="${out}/lib/jvmdowngrader.jar" fork="true" failonerror="true" dir="${out}">
                        <arg line="--classVersion 52 --noColor"/>
                      </java>
                    </presetdef>
                    <downgrader>
                      <arg line="downgrade --target merged.jar lib/heddle-tools.jar --classpath"/>
                      <arg pathref="maven.compile.classpath"/>
                    </downgrader>
                    <downgrader>
                      <arg line="debug downgradeApi lib/jvmdowngrader-api.jar"/>
                    </downgrader>
                    <unzip src="${out}/lib/heddle-tools.jar" dest="${out}/rewritten"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <!-- Fails the build if the rewritten classes still use anything that Java 8 lacks. -->
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>animal-sniffer-maven-plugin</artifactId>
            <version>1.24</version>
            <configuration>
              <signature>
                <groupId>org.codehaus.mojo.signature</groupId>
                <artifactId>java18</artifactId>
                <version>1.0</version>
              </signature>
              <outputDirectory>${project.build.directory}/rewritten</outputDirectory>
              <ignores>
                <ignore>xyz.wagyourtail.*</ignore>
                <ignore>com.sun.management.*</ignore>
              </ignores>
            </configuration>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
