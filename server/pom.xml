<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>olivine-server</artifactId>
  <description>Connections, commands, settings and the daemon.</description>

  <dependencies>
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-persistence</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-lua</artifactId>
    </dependency>
    <dependency>
      <groupId>com.typesafe</groupId>
      <artifactId>config</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
    </dependency>
    <dependency>
      <groupId>com.cronutils</groupId>
      <artifactId>cron-utils</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
    </dependency>
    <!-- In the daemon's jar only: a program that embeds Olivine adds them if it sets metrics-port. -->
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exporter-httpserver</artifactId>
      <optional>true</optional>
      <exclusions>
        <!-- Protocol Buffers, 2 MB, which only native histograms need. -->
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-exposition-formats</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-instrumentation-jvm</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Four carriers let clients' commands overlap, however few cores there are. -->
          <argLine>-XX:TieredStopAtLevel=1 -Djdk.virtualThreadScheduler.parallelism=4 --enable-native-access=ALL-UNNAMED</argLine>
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
      <plugin>
        <!-- target/olivine.jar, which bin/olivine runs. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <outputFile>${project.build.directory}/olivine.jar</outputFile>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.olivine.server.daemon.Main</mainClass>
                  <manifestEntries>
                    <!-- For the few calls of the C library in SystemCalls. -->
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                    <!-- Lets an extension load an incubating module when it needs one, with no warning. -->
                    <Add-Exports>java.base/jdk.internal.module</Add-Exports>
                    <!-- The extensions, which are built later. The daemon runs without one that is missing. -->
                    <Class-Path>olivine-json.jar olivine-search.jar</Class-Path>
                  </manifestEntries>
                </transformer>
                <!-- Each extension names itself in a service file of the same name. -->
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.txt</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
