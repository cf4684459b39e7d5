package dev.olivine.server;

import static dev.olivine.server.TestServer.freePort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.security.tls.TlsService;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String USUAL =
            "tls-cert-file ec.crt tls-key-file ec.key tls-ca-cert-file ca.crt tls-ca-cert-dir ''"
                    + " tls-auth-clients yes tls-protocols '' tls-ciphers '' tls-ciphersuites ''"
                    + " tls-key-file-pass '' tls-session-caching yes tls-auto-reload-interval 0"
                    + " tls-prefer-server-ciphers no tls-auth-clients-user off";

    private Certificates files;
    private SSLContext alice;
    private TestServer server;
    private InlineClient admin;
    private int port;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        files = new Certificates(directory);
        files.issue("ec", Certificates.EC, "ca");
        files.issue("rsa", "rsa:2048", "ca");
        files.issue("ed", "ed25519", "ca");
        files.issue("alice", Certificates.EC, "ca");
        files.issue("other", Certificates.EC, "");
        alice = files.client("alice");
        port = freePort();
        server = new TestServer(new MemoryDisk(1), flags(port, "--port", "" + freePort()));
        admin = server.client;
    }

    @AfterEach
    void restore() throws IOException {
        assertThat(set(USUAL)).isEqualTo("+OK");
    }

    @AfterAll
    void stop() throws IOException {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({
        "rsa, pkey",
        "rsa, pkey -traditional",
        "rsa, pkey -aes256",
        "rsa, pkey -des3",
        "rsa, pkey -traditional -aes128",
        "rsa, pkey -traditional -des3",
        "ec, ec",
        "ec, ec -aes256",
        "ec, pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA1",
        "ed, pkey -aes128"
    })
    void everyFormOfKeyThatOpensslWritesServes(String name, String form) throws Exception {
        files.openssl(form + " -in " + name + ".key -out form.key -passout pass:s3cret");
        assertThat(
                        set(
                                "tls-key-file form.key tls-key-file-pass s3cret tls-cert-file "
                                        + name
                                        + ".crt"))
                .isEqualTo("+OK");
        assertThat(servedBy()).contains("CN=" + name);
    }

    @Test
    void oneFileMayHoldKeyAndChainWithCommentsAndWindowsLineEnds() throws Exception {
        files.issue("middle", Certificates.EC, "ca");
        files.issue("leaf", Certificates.EC, "middle");
        files.openssl("ec -in leaf.key -aes128 -passout pass:x -out sealed.key");
        files.openssl("ecparam -name prime256v1 -out curve.pem");
        StringBuilder all = new StringBuilder("\uFEFF");
        for (String file : List.of("leaf.crt", "curve.pem", "sealed.key", "ca.crt", "middle.crt")) {
            all.append(files.read(file)).append("\nBag Attributes: none\n");
        }
        files.write("all.pem", all.toString().replace("\n", " \r\n"));
        assertThat(set("tls-cert-file all.pem tls-key-file all.pem tls-key-file-pass x"))
                .isEqualTo("+OK");
        assertThat(servedBy()).contains("CN=leaf");
    }

    @ParameterizedTest
    @CsvSource({
        "tls-cert-file missing.crt, tls-cert-file, no such file",
        "tls-cert-file ec.key, tls-cert-file, no certificate",
        "tls-cert-file cut.pem, tls-cert-file, has no END",
        "tls-key-file ec.crt, tls-key-file, no private key",
        "tls-key-file alice.key, tls-key-file, does not belong",
        "tls-key-file rsa.key, tls-key-file, does not belong",
        "tls-key-file locked.key, tls-key-file, no password is set",
        "tls-key-file locked.key tls-key-file-pass hunter2, tls-key-file, password is wrong",
        "tls-client-cert-file ec.crt, tls-client-key-file, not set",
        "tls-ca-cert-file \"\", tls-ca-cert-file, must be set",
        "tls-protocols TLSv1.1, tls-protocols, TLSv1.2",
        "tls-ciphers HIGH:!TYPO, tls-ciphers, TYPO",
        "tls-ciphers RC4-MD5, tls-ciphers, no suite",
        "tls-ciphersuites NONE, tls-ciphersuites, no suite"
    })
    void aBadChangeIsRefusedByNameAndTheOldCertificateStays(
            String change, String setting, String reason) throws Exception {
        files.write("cut.pem", files.read("rsa.crt").substring(0, 200));
        files.openssl("pkey -in ec.key -aes256 -passout pass:right -out locked.key");
        assertThat(set(change + " timeout 77"))
                .contains("argument '" + setting + "'", reason)
                .doesNotContain("hunter2");
        assertThat(admin.call("CONFIG GET timeout")).isEqualTo("[timeout, 0]");
        assertThat(servedBy()).contains("CN=ec");
    }

    @Test
    void renewedFilesAreReadByConfigSetOrByThemselvesAndOldClientsGoOn() throws Exception {
        try (InlineClient old = new InlineClient(connect(alice))) {
            files.write("live.pem", files.read("ed.crt") + files.read("ed.key"));
            set("tls-cert-file live.pem tls-key-file live.pem");
            files.write("live.pem", files.read("rsa.crt") + files.read("rsa.key"));
            assertThat(servedBy()).contains("CN=ed");
            set("tls-cert-file live.pem");
            assertThat(servedBy()).contains("CN=rsa");
            set("tls-auto-reload-interval 1");
            files.write("live.pem", files.read("ec.crt") + files.read("ec.key"));
            for (int tries = 0; !servedBy().contains("CN=ec"); tries++) {
                assertThat(tries).isLessThan(600);
                LockSupport.parkNanos(50_000_000);
            }
            assertThat(old.call("PING")).isEqualTo("+PONG");
        }
    }

    @ParameterizedTest
    @CsvSource({"yes, false", "optional, true", "no, true"})
    void aClientWithoutACertificateIsServedOnlyIfNoneIsRequired(String rule, boolean served)
            throws Exception {
        set("tls-auth-clients " + rule);
        assertThat(isServed(files.client(""))).isEqualTo(served);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "optional"})
    void aCertificateThatOnlyClaimsTheAuthoritysNameIsRefused(String rule, @TempDir Path elsewhere)
            throws Exception {
        Certificates namesake = new Certificates(elsewhere);
        namesake.issue("alice", Certificates.EC, "ca");
        namesake.write("ca.crt", files.read("ca.crt"));
        set("tls-auth-clients " + rule);
        assertThat(isServed(namesake.client("alice"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "CN, alice on, alice",
        "URI, spiffe://test/alice on, spiffe://test/alice",
        "CN, alice off, default",
        "off, alice on, default"
    })
    void aCertificateLogsInTheUserThatItNames(String field, String user, String name)
            throws Exception {
        admin.call("ACL SETUSER " + user + " +acl|whoami");
        set("tls-auth-clients-user " + field);
        try (InlineClient client = new InlineClient(connect(alice))) {
            assertThat(client.call("ACL WHOAMI")).isEqualTo(name);
        }
    }

    @Test
    void anAuthorityThatIsDroppedCannotResumeItsSessions(@TempDir Path trusted) throws Exception {
        assertThat(isServed(alice)).isTrue();
        set("tls-ca-cert-file other.crt");
        assertThat(isServed(alice)).isFalse();
        Files.writeString(trusted.resolve("second.pem"), files.read("ca.crt"));
        set("tls-ca-cert-dir " + trusted);
        assertThat(isServed(alice)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"yes, true", "no, false"})
    void sessionsResumeOnlyWithCaching(String caching, boolean resumed) throws Exception {
        set("tls-protocols TLSv1.2 tls-session-caching " + caching);
        assertThat(session().getCreationTime() == session().getCreationTime()).isEqualTo(resumed);
    }

    @ParameterizedTest
    @CsvSource({
        "tls-ciphersuites TLS_CHACHA20_POLY1305_SHA256, TLS_CHACHA20_POLY1305_SHA256",
        "tls-protocols tlsv1.2 tls-ciphers ECDHE-ECDSA-AES128-GCM-SHA256:RC4-MD5,"
                + " TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
        "tls-protocols TLSv1.2 tls-ciphers DEFAULT:!MEDIUM:!AES,"
                + " TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
        "tls-protocols TLSv1.2 tls-ciphers ECDHE+AESGCM:+AES256 tls-prefer-server-ciphers yes,"
                + " TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"
    })
    void protocolsAndSuitesFollowTheSettings(String change, String suite) throws Exception {
        assertThat(set(change)).isEqualTo("+OK");
        assertThat(session().getCipherSuite()).isEqualTo(suite);
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3, true", "TLSv1.2, false"})
    void aClientMayChangeKeysButNotRenegotiate(String protocol, boolean served) throws Exception {
        set("tls-protocols " + protocol);
        SSLSocket socket = connect(alice);
        try (InlineClient client = new InlineClient(socket)) {
            assertThat(client.call("PING")).isEqualTo("+PONG");
            socket.startHandshake();
            var _ = answers(client); // This request may overtake the handshake.
            assertThat(answers(client)).isEqualTo(served);
        }
    }

    @Test
    void aLongPipelineMayBeWrittenBeforeAnyReplyIsRead() throws Exception {
        String value = "v".repeat(40_000);
        try (InlineClient client = new InlineClient(connect(alice))) {
            assertThat(client.pipeline(Collections.nCopies(300, "ECHO " + value)))
                    .hasSize(300)
                    .containsOnly(value);
        }
    }

    @Test
    void aClientThatStopsReadingOrShakingHandsHoldsUpNobodyAndCanBeKilled() throws Exception {
        admin.call("SETRANGE big 1000000 x");
        try (Socket silent = new Socket(LOOPBACK, port);
                InlineClient stalled = new InlineClient(connect(alice))) {
            silent.getOutputStream().write(new byte[] {0x16, 3, 1});
            stalled.send(Collections.nCopies(30, "GET big"));
            admin.await("CLIENT LIST", "cmd=get");
            assertThat(isServed(alice)).isTrue();
            assertThat(admin.call("CLIENT KILL SKIPME yes")).matches(":[23]");
            admin.await("INFO clients", "connected_clients:1\r");
        }
    }

    @Test
    void aBlockedClientIsWokenAndOneThatLeftTakesNothing() throws Exception {
        try (InlineClient gone = new InlineClient(connect(alice))) {
            gone.send(List.of("BLPOP jobs 0"));
            admin.await("INFO clients", "blocked_clients:1");
        }
        admin.await("INFO clients", "blocked_clients:0");
        try (InlineClient waiting = new InlineClient(connect(alice))) {
            waiting.send(List.of("BLPOP jobs 0"));
            admin.await("INFO clients", "blocked_clients:1");
            admin.call("RPUSH jobs one");
            assertThat(waiting.read()).isEqualTo(List.of("jobs", "one"));
        }
    }

    @Test
    void plainTextOnTheTlsPortRunsNothing() throws Exception {
        try (InlineClient plain = new InlineClient(port)) {
            assertThatThrownBy(() -> plain.call("SET plain 1")).isInstanceOf(IOException.class);
        }
        assertThat(admin.call("EXISTS plain")).isEqualTo(":0");
    }

    @Test
    void portZeroBesideATlsPortOpensNoPlainOne() throws Exception {
        int tlsPort = freePort();
        try (Server only = TestServer.open(new MemoryDisk(1), flags(tlsPort))) {
            assertThat(only.port()).isZero();
            assertThat(only.describeAddresses()).isEqualTo("TLS port " + tlsPort);
        }
    }

    @Test
    void aBadFileStopsTheStart() {
        assertThatThrownBy(
                        () ->
                                TestServer.open(
                                        new MemoryDisk(1),
                                        flags(freePort(), "--tls-key-file", "rsa.key")))
                .hasMessageStartingWith("Cannot use tls-key-file: the key does not belong");
    }

    @ParameterizedTest
    @CsvSource({"alice, ca, true", "other, ca, false", "alice, other, false"})
    void aReplicaShowsItsClientCertificateAndChecksThePrimarys(
            String name, String authority, boolean served) throws Exception {
        String[] flags =
                flags(
                        0,
                        "--tls-replication=yes",
                        "--tls-ca-cert-file=" + authority + ".crt",
                        "--tls-client-cert-file=" + name + ".crt",
                        "--tls-client-key-file=" + name + ".key");
        try (TlsService tls = new TlsService(CommandLine.parse(List.of(flags)), Thread::new);
                Socket plain = new Socket(LOOPBACK, port)) {
            tls.load();
            assertThat(isServed(() -> tls.secureForReplication(plain, "localhost")))
                    .isEqualTo(served);
        }
    }

    @Test
    void migrateUsesTlsIfTlsClusterSaysSo() throws IOException {
        try (TestServer source = new TestServer(new MemoryDisk(1), flags(0, "--tls-cluster=yes"))) {
            source.client.call("SET moved v");
            assertThat(source.client.call("MIGRATE 127.0.0.1 " + port + " moved 0 30000"))
                    .isEqualTo("+OK");
        }
        assertThat(admin.call("GETDEL moved")).isEqualTo("v");
    }

    private String[] flags(int tlsPort, String... more) {
        List<String> flags = new ArrayList<>(List.of("--dir", files.path("")));
        flags.add("--tls-port=" + tlsPort);
        flags.addAll(
                List.of(
                        "--tls-cert-file=ec.crt",
                        "--tls-key-file=ec.key",
                        "--tls-ca-cert-file=ca.crt"));
        flags.addAll(List.of(more));
        return flags.toArray(String[]::new);
    }

    private String set(String change) throws IOException {
        return admin.call("CONFIG SET " + change);
    }

    private SSLSocket connect(SSLContext context) throws IOException {
        return (SSLSocket) context.getSocketFactory().createSocket(LOOPBACK, port);
    }

    private SSLSession session() throws IOException {
        SSLSocket socket = connect(alice);
        try (InlineClient client = new InlineClient(socket)) {
            assertThat(client.call("PING")).isEqualTo("+PONG");
            return socket.getSession();
        }
    }

    private String servedBy() throws IOException {
        return session().getPeerPrincipal().getName();
    }

    private boolean isServed(SSLContext context) {
        return isServed(() -> connect(context));
    }

    private interface Connector {
        Socket connect() throws IOException;
    }

    private static boolean isServed(Connector connector) {
        try (InlineClient client = new InlineClient(connector.connect())) {
            return answers(client);
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean answers(InlineClient client) {
        try {
            return client.call("PING").equals("+PONG");
        } catch (IOException e) {
            return false;
        }
    }
}
