package dev.olivine.server.daemon;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The calls of the C library that the JDK has no API for: datagrams on Unix sockets, and {@code
 * setsid}. This is the only class that calls native code, and it is loaded only if a setting needs
 * it.
 */
@SuppressWarnings("restricted")
final class SystemCalls {
    // These numbers, and the layout of sockaddr_un, are those of Linux.
    private static final short AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MAX_PATH_BYTES = 107;

    private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO =
            CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    private static final MethodHandle SOCKET =
            link("socket", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
    private static final MethodHandle SENDTO =
            link("sendto", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle CLOSE = link("close", JAVA_INT, JAVA_INT);
    private static final MethodHandle SETSID = link("setsid", JAVA_INT);

    private SystemCalls() {}

    /**
     * Sends one datagram. Each has a socket of its own, so a receiver may restart at any time.
     *
     * @param path the receiver's path, or an abstract name after "@"
     * @param mayWait whether to wait while the receiver's queue is full, rather than fail
     */
    static void sendDatagram(String path, String message, boolean mayWait) throws IOException {
        byte[] name = path.replaceFirst("^@", "\0").getBytes(UTF_8);
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new IOException("this needs Linux");
        } else if (name.length > MAX_PATH_BYTES) {
            throw new IOException(
                    "a socket's path cannot be over " + MAX_PATH_BYTES + " bytes long");
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(Short.BYTES + (long) name.length, Short.BYTES);
            address.set(JAVA_SHORT, 0, AF_UNIX);
            MemorySegment.copy(name, 0, address, JAVA_BYTE, Short.BYTES, name.length);
            MemorySegment data = arena.allocateFrom(JAVA_BYTE, message.getBytes(UTF_8));
            int socket = call(SOCKET, AF_UNIX, SOCK_DGRAM, 0);
            try {
                call(
                        SENDTO,
                        socket,
                        data,
                        data.byteSize(),
                        mayWait ? 0 : MSG_DONTWAIT,
                        address,
                        (int) address.byteSize());
            } finally {
                call(CLOSE, socket);
            }
        }
    }

    /** Leaves the terminal and the process group, so that their signals no longer arrive. */
    static void startSession() throws IOException {
        call(SETSID);
    }

    /** Calls a function that reports a failure by a negative result and {@code errno}. */
    private static int call(MethodHandle function, Object... arguments) throws IOException {
        int result;
        int errno;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            result = ((Number) function.bindTo(state).invokeWithArguments(arguments)).intValue();
            errno = state.get(JAVA_INT, ERRNO);
        } catch (Throwable e) {
            throw new IOException("cannot call the C library: " + e, e);
        }
        if (result < 0) {
            throw new IOException(describe(errno));
        }
        return result;
    }

    private static String describe(int errno) {
        return switch (errno) {
            case 2 -> "no such socket";
            case 11 -> "its queue is full";
            case 13 -> "permission denied";
            case 91 -> "it is not a datagram socket";
            case 111 -> "nothing listens there";
            default -> "errno " + errno;
        };
    }

    private static MethodHandle link(String name, MemoryLayout result, MemoryLayout... arguments) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name),
                FunctionDescriptor.of(result, arguments),
                Linker.Option.captureCallState("errno"));
    }
}
