package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The numbers here are Valkey's. */
class GeoTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private TestServer server;
    private InlineClient client;

    @BeforeEach
    void addTwoCities() throws IOException {
        server = new TestServer(disk);
        client = server.client;
        client.call("GEOADD g 13.361389 38.115556 Palermo 15.087269 37.502669 Catania");
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void aPlaceIsAScoreThatGivesBackItsPosition() throws IOException {
        assertThat(client.call("ZSCORE g Palermo")).isEqualTo("3479099956230698");
        assertThat(client.call("GEOPOS g Palermo Rome"))
                .isEqualTo("[[13.36138933897018433, 38.11555639549629859], (nil)]");
        assertThat(client.call("GEOHASH g Palermo")).isEqualTo("[sqc8b49rny0]");
        assertThat(client.call("GEODIST g Palermo Catania km")).isEqualTo("166.2742");
    }

    @Test
    void onePositionOffTheMapAddsNoneOfTheOthers() throws IOException {
        assertThat(client.call("GEOADD g 12.5 41.9 Rome 0 90 Pole"))
                .isEqualTo("-ERR invalid longitude,latitude pair 0.000000,90.000000");
        assertThat(client.call("ZCARD g")).isEqualTo(":2");
    }

    @Test
    void eachShapeHoldsItsOwnPlaces() throws IOException {
        assertThat(client.call("GEOSEARCH g FROMLONLAT 15 37 BYRADIUS 100 km WITHDIST"))
                .isEqualTo("[[Catania, 56.4413]]");
        assertThat(client.call("GEOSEARCH g FROMMEMBER Catania BYBOX 400 200 km DESC"))
                .isEqualTo("[Palermo, Catania]");
        assertThat(client.call("GEOSEARCH g FROMMEMBER Catania BYBOX 400 100 km"))
                .isEqualTo("[Catania]");
        assertThat(client.call("GEOSEARCH g BYPOLYGON 3 10 35 20 35 15 42 COUNT 1 WITHDIST"))
                .isEqualTo("[[Catania, 13365.1934]]");
    }

    @Test
    void aDestinationMayBeNamedLikeAnOption() throws IOException {
        String search = "GEORADIUS g 15 37 200 km STOREDIST store STORE out";
        assertThat(client.call("COMMAND GETKEYS " + search)).isEqualTo("[g, out, store]");
        assertThat(client.call(search)).isEqualTo(":2");
        assertThat(client.call("ZSCORE out Palermo")).isEqualTo("3479099956230698");
    }

    @Test
    void aLargeResultThatReplacesItsSourceSurvivesARestart() throws IOException {
        client.pipeline(
                IntStream.range(0, 2500)
                        .mapToObj(i -> "GEOADD g 15.%04d 37 p%d".formatted(i, i))
                        .toList());
        client.call("EXPIRE g 100");
        assertThat(client.call("GEOSEARCHSTORE g g FROMLONLAT 15 37 BYRADIUS 99 km STOREDIST"))
                .isEqualTo(":2501");
        assertThat(client.call("TTL g")).isEqualTo(":-1");
        Map<String, List<Object>> before = client.state();
        server.close();
        server = new TestServer(disk);
        assertThat(server.client.state()).isEqualTo(before);
    }
}
