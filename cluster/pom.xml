<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>olivine-cluster</artifactId>
  <description>Sharding and failover, on Apache Ratis.</description>

  <dependencies>
    <!-- The daemon loads this module, and so has brought the server and its libraries. -->
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-server</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.ratis</groupId>
      <artifactId>ratis-server</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- olivine-cluster.jar, beside the daemon's olivine.jar. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <outputFile>${project.basedir}/../server/target/olivine-cluster.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>org.apache.ratis:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <!-- Only Ratis's own transports need these, which are most of its size. -->
                    <exclude>META-INF/native/**</exclude>
                    <exclude>**/*io.grpc*</exclude>
                    <exclude>**/io/grpc/**</exclude>
                    <exclude>**/io/netty/channel/**</exclude>
                    <exclude>**/io/netty/handler/**</exclude>
                    <exclude>**/io/netty/resolver/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
