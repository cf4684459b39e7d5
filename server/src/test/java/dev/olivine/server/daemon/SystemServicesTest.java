package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.LogSettings.SyslogFacility;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.event.Level;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What systemd and syslog are sent. The test stands in for both, and reaches neither. */
@EnabledOnOs(OS.LINUX)
@SuppressWarnings("restricted")
class SystemServicesTest {
    private static final MemoryLayout TEXT =
            ADDRESS.withTargetLayout(MemoryLayout.sequenceLayout(64, JAVA_BYTE));

    @TempDir Path dir;

    private final List<String> calls = new CopyOnWriteArrayList<>();

    @Test
    void aSupervisedDaemonStaysInTheForegroundAndReportsItsState() throws Exception {
        String notifySocket = "@olivine-test-" + UUID.randomUUID();
        Path file =
                Files.writeString(
                        dir.resolve("redis.conf"),
                        "daemonize yes\nport 0\nlogfile log.txt\npidfile pid\n");
        ProcessBuilder builder =
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        file.toString(),
                        "--dir",
                        dir.toString(),
                        "--supervised",
                        "auto");
        builder.environment().put("NOTIFY_SOCKET", notifySocket);
        try (DatagramReceiver systemd = new DatagramReceiver(notifySocket)) {
            Process daemon = builder.start();
            try {
                assertThat(systemd.receive()).startsWith("STATUS=").doesNotContain("READY");
                assertThat(systemd.receive()).contains("\nREADY=1\n");
                assertThat(dir.resolve("pid")).hasContent("" + daemon.pid());
                assertThat(dir.resolve("log.txt")).content().contains("Ready to accept");
                daemon.destroy();
                assertThat(systemd.receive()).contains("\nSTOPPING=1\n");
                assertThat(daemon.waitFor()).isZero();
            } finally {
                daemon.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void syslogGetsAMessageAsAnArgumentAndNeverAsItsFormat() throws Exception {
        Map<String, MemorySegment> library =
                Map.of(
                        "openlog",
                                standIn(
                                        "openlog",
                                        FunctionDescriptor.ofVoid(TEXT, JAVA_INT, JAVA_INT)),
                        "syslog",
                                standIn("syslog", FunctionDescriptor.ofVoid(JAVA_INT, TEXT, TEXT)));
        SystemCalls.openSyslog(
                        name -> Optional.ofNullable(library.get(name)),
                        "cache",
                        SyslogFacility.LOCAL3.code())
                .accept("caf\u00e9 %n", 4);
        assertThat(calls).containsExactly("openlog cache 1 152", "syslog 4 %s caf\u00e9 %n");
    }

    @Test
    void theProcessHasSyslogsFunctions() {
        assertThat(SystemCalls.findInProcess("openlog")).isPresent();
        assertThat(SystemCalls.findInProcess("syslog")).isPresent();
        assertThat(SystemCalls.findInProcess("no_such_function")).isEmpty();
    }

    @Test
    void aStalledSyslogHoldsUpNobodyAndGetsTheFirstLinesLater() throws Exception {
        CountDownLatch sent = new CountDownLatch(Syslog.MAX_WAITING_LINES + 1);
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        try (Syslog syslog =
                new Syslog(
                        (message, severity) -> {
                            resumed.join();
                            calls.add(severity + " " + message);
                            sent.countDown();
                        })) {
            for (int i = 0; i < 2 * Syslog.MAX_WAITING_LINES; i++) {
                syslog.send(i == 0 ? Level.WARN : Level.INFO, "line " + i);
            }
            resumed.complete(null);
            sent.await();
        }
        assertThat(calls).hasSize(Syslog.MAX_WAITING_LINES + 1).startsWith("4 line 0", "5 line 1");
    }

    /** Returns a C function that only notes its name and arguments. */
    private MemorySegment standIn(String name, FunctionDescriptor signature) throws Exception {
        Consumer<Object[]> note =
                arguments ->
                        calls.add(
                                Stream.of(arguments)
                                        .map(
                                                each ->
                                                        each instanceof MemorySegment text
                                                                ? text.getString(0)
                                                                : "" + each)
                                        .collect(joining(" ", name + " ", "")));
        MethodHandle target =
                MethodHandles.publicLookup()
                        .findVirtual(
                                Consumer.class,
                                "accept",
                                MethodType.methodType(void.class, Object.class))
                        .bindTo(note)
                        .asCollector(Object[].class, signature.argumentLayouts().size())
                        .asType(signature.toMethodType());
        return Linker.nativeLinker().upcallStub(target, signature, Arena.global());
    }
}
