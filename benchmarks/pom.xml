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
    <jmh.version>1.37</jmh.version>
  </properties>

  <dependencies>
    <!-- bin/benchmark compiles all but the package micro against the daemon's jar alone. -->
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <!-- Only "bin/benchmark jmh" runs it, which keeps generated code away from the build's checks. -->
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-generator-annprocess</artifactId>
      <version>${jmh.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
