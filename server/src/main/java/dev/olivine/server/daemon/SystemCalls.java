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
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.function.ObjIntConsumer;

/**
 * The calls of the C library that the JDK has no API for: datagrams on Unix sockets, syslog, and
 * {@code setsid}. This is the only class that calls native code, and it is loaded only if a setting
 * needs it.
 */
@SuppressWarnings("restricted")
final class SystemCalls {
    // These numbers, and the layout of sockaddr_un, are those of Linux.
    private static final short AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int LOG_PID = 1;
    private static final int FACILITY_SHIFT = 3;
    private static final MemorySegment RTLD_DEFAULT = MemorySegment.NULL;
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
     */
    static void sendDatagram(String path, String message) throws IOException {
        byte[] name = path.replaceFirst("^@", "\0").getBytes(UTF_8);
        requireLinux("a notice to systemd");
        if (name.length > MAX_PATH_BYTES) {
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
                call(SENDTO, socket, data, data.byteSize(), 0, address, (int) address.byteSize());
            } finally {
                call(CLOSE, socket);
            }
        }
    }

    /** Calls {@code openlog}, and returns what logs a message with a severity. */
    static ObjIntConsumer<String> openSyslog(String ident, int facility) throws IOException {
        requireLinux("syslog");
        return openSyslog(SystemCalls::findInProcess, ident, facility);
    }

    static ObjIntConsumer<String> openSyslog(SymbolLookup library, String ident, int facility) {
        Linker linker = Linker.nativeLinker();
        MethodHandle openlog =
                linker.downcallHandle(
                        library.findOrThrow("openlog"),
                        FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_INT));
        MethodHandle syslog =
                linker.downcallHandle(
                        library.findOrThrow("syslog"),
                        FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS, ADDRESS),
                        Linker.Option.firstVariadicArg(2));
        // The library keeps the pointer to the name.
        invoke(openlog, Arena.global().allocateFrom(ident), LOG_PID, facility << FACILITY_SHIFT);
        return (message, severity) -> {
            try (Arena arena = Arena.ofConfined()) {
                // A message may quote a client, so it must not be the format.
                invoke(syslog, severity, arena.allocateFrom("%s"), arena.allocateFrom(message));
            }
        };
    }

    /**
     * Finds a function as a C program would. The JDK's own lookup searches only the C library, and
     * so passes over a replacement in {@code LD_PRELOAD}.
     */
    static Optional<MemorySegment> findInProcess(String name) {
        Linker linker = Linker.nativeLinker();
        MethodHandle dlsym =
                linker.downcallHandle(
                        linker.defaultLookup().findOrThrow("dlsym"),
                        FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment found =
                    (MemorySegment) invoke(dlsym, RTLD_DEFAULT, arena.allocateFrom(name));
            return found.address() == 0 ? Optional.empty() : Optional.of(found);
        }
    }

    /** Leaves the terminal and the process group, so that their signals no longer arrive. */
    static void startSession() throws IOException {
        call(SETSID);
    }

    /** Calls a function that reports a failure by a negative result and {@code errno}. */
    private static int call(MethodHandle function, Object... arguments) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            int result = ((Number) invoke(function.bindTo(state), arguments)).intValue();
            if (result < 0) {
                throw new IOException(describe(state.get(JAVA_INT, ERRNO)));
            }
            return result;
        }
    }

    private static Object invoke(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call the C library", e);
        }
    }

    private static void requireLinux(String feature) throws IOException {
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new IOException(feature + " needs Linux");
        }
    }

    private static String describe(int errno) {
        return switch (errno) {
            case 2 -> "no such socket";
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
