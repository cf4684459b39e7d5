<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>olivine-benchmarks</artifactId>
  <description>The program behind bin/benchmark, which measures Olivine beside its peers.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <!-- bin/benchmark compiles this module against the daemon's jar alone. -->
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-server</artifactId>
    </dependency>
  </dependencies>
</project>
