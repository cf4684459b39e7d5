<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>olivine-tarball</artifactId>
  <packaging>pom</packaging>
  <description>Packs the daemon, the cluster module and a Java runtime.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <!-- Makes Maven package it first, and so the server too. -->
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-cluster</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- server/target/olivine-VERSION.tar.gz. On unless -Dquick is given without -Ptarball. -->
      <id>tarball</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <executions>
              <execution>
                <id>pack</id>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>src/assembly.xml</descriptor>
                  </descriptors>
                  <outputDirectory>${project.basedir}/../server/target</outputDirectory>
                  <finalName>olivine-${project.version}</finalName>
                  <appendAssemblyId>false</appendAssemblyId>
                  <attach>false</attach>
                  <tarLongFileMode>posix</tarLongFileMode>
                  <!-- Unpacked by root, the files must not belong to whoever has the builder's id. -->
                  <overrideUid>0</overrideUid>
                  <overrideGid>0</overrideGid>
                  <overrideUserName>root</overrideUserName>
                  <overrideGroupName>root</overrideGroupName>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
