package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

@ExtendWith(Fixtures.class)
class SettingsFileIT {
    @Test
    void shippedFileStartsWithTheDefaults(Sandbox sandbox, Client defaults) {
        Client client =
                sandbox.start(Sandbox.CHECKOUT.resolve("olivine.conf").toString()).connect();
        for (String name : List.of("bind", "appendonly", "appendfsync", "save", "maxclients")) {
            assertThat(client.setting(name)).as(name).isEqualTo(defaults.setting(name));
        }
    }

    @Test
    void hoconFileUsesRedisUnitsAndYieldsToFlags(Sandbox sandbox) {
        String file =
                sandbox.file(
                        "olivine.conf",
                        """
                        # Redis counts "m" in powers of ten and "mb" in powers of two.
                        maxmemory = 100mb
                        proto-max-bulk-len = 2m
                        appendfsync = always
                        maxclients = 50
                        """);
        sandbox.start(file, "--maxclients", "60")
                .connect()
                .expect(
                        """
                        CONFIG GET maxmemory          => ["maxmemory", "104857600"]
                        CONFIG GET proto-max-bulk-len => ["proto-max-bulk-len", "2000000"]
                        CONFIG GET appendfsync        => ["appendfsync", "always"]
                        CONFIG GET maxclients         => ["maxclients", "60"]
                        """);
    }

    @Test
    void redisSyntaxWorksWithIncludesQuotesAnyCaseAndCrlf(Sandbox sandbox) {
        String included = sandbox.file("more settings", "timeout 900\r\nmaxclients 40\r\n");
        String text =
                """
                # Later lines win over included ones.
                include "%s"
                MaxClients 41
                APPENDFSYNC No
                maxmemory '100MB'
                save 900 1
                save 60 500
                requirepass "two words\\x21"
                tcp-keepalive 30
                """
                        .formatted(included);
        String file = sandbox.file("cache.txt", text.replace("\n", "\r\n"));
        Client client = sandbox.start(file, "--tcp-keepalive", "45").connect();
        client.call("AUTH", "two words!");
        client.expect(
                """
                CONFIG GET timeout       => ["timeout", "900"]
                CONFIG GET maxclients    => ["maxclients", "41"]
                CONFIG GET appendfsync   => ["appendfsync", "no"]
                CONFIG GET maxmemory     => ["maxmemory", "104857600"]
                CONFIG GET save          => ["save", "900 1 60 500"]
                CONFIG GET tcp-keepalive => ["tcp-keepalive", "45"]
                """);
    }

    @Test
    void knobsThatMeanNothingHereAreNamedInOneLogLine(Sandbox sandbox) {
        String file = sandbox.file("redis.conf", "activerehashing yes\njemalloc-bg-thread yes\n");
        assertThat(sandbox.start(file).program().stdout().lines())
                .filteredOn(line -> line.contains("activerehashing"))
                .singleElement(STRING)
                .contains("jemalloc-bg-thread");
    }

    @Test
    void safetySettingThatCannotBeHonouredStopsTheStart(Sandbox sandbox) {
        String file = sandbox.file("redis.conf", "aof-disable-auto-gc yes\n");
        assertThat(sandbox.olivine(file).refusal()).contains("aof-disable-auto-gc");
    }

    @ParameterizedTest
    @ValueSource(strings = {" = ", " "})
    void typoIsReportedWithFileLineAndNearestName(String separator, Sandbox sandbox) {
        String text = "# Cache\ntimeout=0\nmaxmemroy=100mb\n".replace("=", separator);
        assertThat(sandbox.olivine(sandbox.file("typo.conf", text)).refusal())
                .containsPattern("typo\\.conf\\D+3\\b")
                .contains("maxmemroy", "maxmemory");
    }

    @ParameterizedTest
    @ValueSource(strings = {" = ", " "})
    void badValueIsReportedWithTheAllowedOnes(String separator, Sandbox sandbox) {
        String text = "timeout=0\nappendfsync=sometimes\n".replace("=", separator);
        assertThat(sandbox.olivine(sandbox.file("bad.conf", text)).refusal())
                .containsPattern("bad\\.conf\\D+2\\b")
                .contains("appendfsync", "always", "everysec");
    }

    @Test
    void mistypedFlagIsReportedWithTheNearestName(Sandbox sandbox) {
        assertThat(sandbox.olivine("--apendonly", "no").refusal())
                .contains("apendonly", "appendonly");
    }

    @Test
    void missingFileStopsTheStart(Sandbox sandbox) {
        assertThat(sandbox.olivine("absent.conf").refusal()).contains("absent.conf");
    }

    @Test
    void fileThatIncludesItselfStopsTheStart(Sandbox sandbox) {
        String file = sandbox.file("loop.conf", "timeout 0\ninclude loop.conf\n");
        assertThat(sandbox.olivine(file).refusal()).contains("loop.conf");
    }

    @ParameterizedTest
    @ValueSource(strings = {"requirepass left#right", "requirepass = \"left#right\""})
    void passwordKeepsItsHashSign(String line, Sandbox sandbox) {
        sandbox.start(sandbox.file("secret.conf", line + "\n"))
                .connect()
                .expect(
                        """
                        AUTH left       => -WRONGPASS ...
                        AUTH left#right => +OK
                        """);
    }

    @Test
    void passwordThatHoconWouldCutStopsTheStart(Sandbox sandbox) {
        String file = sandbox.file("secret.conf", "requirepass = left#right\n");
        assertThat(sandbox.olivine(file).refusal())
                .contains("secret.conf:1", "quotes")
                .doesNotContain("right");
    }
}
