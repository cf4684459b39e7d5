package dev.olivine.server.commands.debug;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.keyspace.BusyScriptGate;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The subcommands of DEBUG that hold the server up, exercise it, or write to its log. */
public final class ServerControls {
    private static final Logger LOG = LoggerFactory.getLogger(ServerControls.class);
    private static final int MAX_SLEEP_SECONDS = 3600;
    private static final int RANDOM_MATCHES = 100_000;
    private static final int MAX_RANDOM_BYTES = 32;
    private static final String PATTERN_ALPHABET = "*?[]^-\\ab";

    /** How often a sleep looks whether the server is stopping. */
    private static final long STOP_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final AtomicBoolean activeExpiry;
    private final BooleanSupplier isStopping;

    /** Takes the switch for the removal of due keys that nobody touches. */
    public ServerControls(AtomicBoolean activeExpiry, BooleanSupplier isStopping) {
        this.activeExpiry = activeExpiry;
        this.isStopping = isStopping;
    }

    public List<DebugSubcommand> subcommands() {
        return List.of(
                new DebugSubcommand(
                        "SLEEP seconds",
                        1,
                        1,
                        ShardUse.LOCKED,
                        "Answers no client for that long. It may be a fraction.",
                        this::sleep),
                new DebugSubcommand(
                        "SET-ACTIVE-EXPIRE 0 | 1",
                        1,
                        1,
                        ShardUse.NONE,
                        "With 0, an expired key stays until a command touches it.",
                        this::setActiveExpiry),
                new DebugSubcommand(
                        "LOG message",
                        1,
                        1,
                        ShardUse.NONE,
                        "Writes a warning to the server's log.",
                        ServerControls::log),
                new DebugSubcommand(
                        "STRINGMATCH-TEST",
                        0,
                        0,
                        ShardUse.NONE,
                        "Matches random patterns against random text.",
                        ServerControls::matchRandomly));
    }

    private void sleep(ServerCall call) {
        long end = System.nanoTime() + (long) (nextSeconds(call) * TimeUnit.SECONDS.toNanos(1));
        BusyScriptGate.stallDuring(call.keyspace(), () -> sleepUntil(end));
        call.reply().ok();
    }

    private static double nextSeconds(ServerCall call) {
        Bytes text = call.nextBytes();
        double seconds;
        try {
            seconds = Doubles.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            seconds = Double.NaN;
        }
        if (seconds >= 0 && seconds <= MAX_SLEEP_SECONDS) {
            return seconds;
        }
        throw CommandException.error("the sleep must be 0 to " + MAX_SLEEP_SECONDS + " seconds");
    }

    private void sleepUntil(long endNanos) {
        for (long rest = endNanos - System.nanoTime();
                rest > 0 && !isStopping.getAsBoolean();
                rest = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(Math.min(rest, STOP_CHECK_NANOS));
        }
    }

    private void setActiveExpiry(ServerCall call) {
        activeExpiry.set(call.nextLong() != 0);
        call.reply().ok();
    }

    private static void matchRandomly(ServerCall call) {
        for (int i = 0; i < RANDOM_MATCHES; i++) {
            var _ = Glob.matches(randomPattern(), randomPattern());
        }
        call.reply().status("Apparently the server did not crash: test passed");
    }

    private static Bytes randomPattern() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        byte[] pattern = new byte[random.nextInt(MAX_RANDOM_BYTES)];
        for (int i = 0; i < pattern.length; i++) {
            pattern[i] = (byte) PATTERN_ALPHABET.charAt(random.nextInt(PATTERN_ALPHABET.length()));
        }
        return Bytes.of(pattern);
    }

    private static void log(ServerCall call) {
        String message = new String(call.nextText().getBytes(ISO_8859_1), UTF_8);
        LOG.warn("DEBUG LOG: {}", message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "));
        call.reply().ok();
    }
}
