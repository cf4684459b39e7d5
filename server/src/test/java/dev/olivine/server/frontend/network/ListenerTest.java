package dev.olivine.server.frontend.network;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;

class ListenerTest {
    @ParameterizedTest
    @CsvSource({
        "0.0.0.0, 192.0.2.1, true",
        "0.0.0.0, 2001:db8::1, false",
        "127.0.0.1 ::, 127.0.0.1, true",
        "127.0.0.1 ::, 2001:db8::1, true",
        "127.0.0.1 ::, 192.0.2.1, false"
    })
    void aWildcardServesOnlyItsOwnFamily(String bind, String local, boolean served) {
        List<InetAddress> wanted =
                Stream.of(bind.split(" ", -1)).map(InetAddress::ofLiteral).toList();
        assertThat(TcpListener.covers(wanted, InetAddress.ofLiteral(local))).isEqualTo(served);
    }
}
