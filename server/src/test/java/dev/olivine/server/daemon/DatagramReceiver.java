package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** A datagram Unix socket of Linux, which stands in for systemd. */
@SuppressWarnings("restricted")
final class DatagramReceiver implements AutoCloseable {
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int SOL_SOCKET = 1;
    private static final int SO_RCVTIMEO = 20;
    private static final long PATIENCE_SECONDS = 60;

    private final Arena arena = Arena.ofAuto();
    private final int socket = call("socket", AF_UNIX, SOCK_DGRAM, 0);

    /** Binds a path, or an abstract name after "@". */
    DatagramReceiver(String path) {
        MemorySegment address =
                arena.allocateFrom(
                        JAVA_BYTE, ("  " + path.replaceFirst("^@", "\0")).getBytes(UTF_8));
        address.set(JAVA_SHORT.withByteAlignment(1), 0, (short) AF_UNIX);
        call("bind", socket, address, (int) address.byteSize());
        MemorySegment timeout = arena.allocateFrom(JAVA_LONG, PATIENCE_SECONDS, 0);
        call("setsockopt", socket, SOL_SOCKET, SO_RCVTIMEO, timeout, (int) timeout.byteSize());
    }

    String receive() {
        MemorySegment buffer = arena.allocate(1 << 16);
        int length = call("recv", socket, buffer, buffer.byteSize(), 0);
        return new String(buffer.asSlice(0, length).toArray(JAVA_BYTE), UTF_8);
    }

    @Override
    public void close() {
        call("close", socket);
    }

    private static int call(String name, Object... arguments) {
        MemoryLayout[] layouts =
                Stream.of(arguments)
                        .map(
                                each ->
                                        each instanceof Integer
                                                ? JAVA_INT
                                                : each instanceof Long ? JAVA_LONG : ADDRESS)
                        .toArray(MemoryLayout[]::new);
        Linker linker = Linker.nativeLinker();
        int result;
        try {
            result =
                    (int)
                            linker.downcallHandle(
                                            linker.defaultLookup().findOrThrow(name),
                                            FunctionDescriptor.of(JAVA_INT, layouts))
                                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        assertThat(result).as(name).isNotNegative();
        return result;
    }
}
