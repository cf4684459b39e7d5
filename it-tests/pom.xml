<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.olivine</groupId>
    <artifactId>olivine-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>olivine-it-tests</artifactId>
  <description>Black-box tests of the packaged daemon.</description>

  <properties>
    <olivine.checkout>${project.basedir}/..</olivine.checkout>
    <olivine.tarball/>
    <excludedTags>peer</excludedTags>
    <!-- It makes no jar. -->
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <!-- Makes Maven package the daemon first. The tests use none of its classes. -->
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.olivine</groupId>
      <artifactId>olivine-tarball</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The applications' libraries. docs/applications.md names these versions. -->
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>8.0.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.8.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.data</groupId>
      <artifactId>spring-data-redis</artifactId>
      <version>4.2.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.session</groupId>
      <artifactId>spring-session-data-redis</artifactId>
      <version>4.2.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-web</artifactId>
      <version>7.1.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.servlet</groupId>
      <artifactId>jakarta.servlet-api</artifactId>
      <version>6.1.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- With no main code, target/classes is on the class path but does not exist. -->
            <arg>-Xlint:-path</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED</argLine>
          <excludedGroups>${excludedTags}</excludedGroups>
          <!-- Most of the time goes to waiting for daemons to start and stop. -->
          <forkCount>3</forkCount>
          <systemPropertyVariables>
            <olivine.checkout>${olivine.checkout}</olivine.checkout>
            <olivine.tarball>${olivine.tarball}</olivine.tarball>
            <olivine.version>${project.version}</olivine.version>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the tests that need Valkey and Redis under $OLIVINE_PEERS. See .ci/run. -->
      <id>peer</id>
      <properties>
        <excludedTags/>
      </properties>
    </profile>
    <profile>
      <!-- On together with the profiles of this name that build the file. -->
      <id>tarball</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <olivine.tarball>${olivine.checkout}/server/target/olivine-${project.version}.tar.gz</olivine.tarball>
      </properties>
    </profile>
  </profiles>
</project>
