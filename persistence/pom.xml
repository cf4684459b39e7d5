<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>olivine-persistence</artifactId>
  <description>The append-only log, snapshots and recovery.</description>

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
      <groupId>com.ning</groupId>
      <artifactId>compress-lzf</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
