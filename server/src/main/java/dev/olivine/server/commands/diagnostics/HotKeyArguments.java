package dev.olivine.server.commands.diagnostics;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.telemetry.HotKeyCollection.HotKeyOptions;

import java.util.BitSet;

/** Reads the arguments of HOTKEYS START. The limits and the errors are Redis's. */
final class HotKeyArguments {
    private static final int METRICS = 2;
    private static final int DEFAULT_COUNT = 10;
    private static final int MAX_COUNT = 64;
    private static final int MAX_SECONDS = 1_000_000;

    private final ServerCall call;
    private boolean cpu;
    private boolean net;
    private final BitSet slots = new BitSet();

    private HotKeyArguments(ServerCall call) {
        this.call = call;
    }

    static HotKeyOptions parse(ServerCall call) {
        return new HotKeyArguments(call).readAll();
    }

    private HotKeyOptions readAll() {
        readMetrics();
        int count = DEFAULT_COUNT;
        int seconds = 0;
        int sampleRatio = 1;
        while (call.remaining() >= 2) {
            if (call.accept("COUNT")) {
                count = nextBetween(1, MAX_COUNT, "COUNT must be between 1 and " + MAX_COUNT);
            } else if (call.accept("DURATION")) {
                seconds =
                        nextBetween(
                                1, MAX_SECONDS, "DURATION must be between 1 and " + MAX_SECONDS);
            } else if (call.accept("SAMPLE")) {
                sampleRatio = nextBetween(1, Integer.MAX_VALUE, "SAMPLE ratio must be positive");
            } else if (call.accept("SLOTS")) {
                readSlots();
            } else {
                throw CommandException.syntax();
            }
        }
        call.expectEnd();
        return new HotKeyOptions(cpu, net, count, seconds, sampleRatio, slots);
    }

    private void readMetrics() {
        if (call.remaining() < 2 || !call.accept("METRICS")) {
            throw CommandException.error("METRICS parameter is required");
        }
        int count = nextBetween(1, METRICS, "METRICS count must be > 0 and <= " + METRICS);
        if (call.remaining() < count) {
            throw CommandException.error(
                    "METRICS count does not match number of metric types provided");
        }
        for (int i = 0; i < count; i++) {
            if (call.accept("CPU")) {
                requireFirst(cpu, "CPU");
                cpu = true;
            } else if (call.accept("NET")) {
                requireFirst(net, "NET");
                net = true;
            } else {
                call.seek(call.position() + 1); // Redis passes over a metric that it lacks.
            }
        }
        if (!cpu && !net) {
            throw CommandException.error("METRICS no valid metrics passed. Supported: CPU|NET");
        }
    }

    private static void requireFirst(boolean wasGiven, String metric) {
        if (wasGiven) {
            throw CommandException.error("METRICS " + metric + " defined more than once!");
        }
    }

    private void readSlots() {
        if (!call.route().isClustered()) {
            throw CommandException.error("SLOTS parameter cannot be used in non-cluster mode");
        } else if (!slots.isEmpty()) {
            throw CommandException.error("SLOTS parameter already specified");
        }
        int all = RequestRoute.SLOTS;
        int count = nextBetween(1, all, "SLOTS count must be between 1 and " + all);
        if (call.remaining() < count) {
            throw CommandException.error("not enough slot numbers provided");
        }
        for (int i = 0; i < count; i++) {
            int slot = nextBetween(0, all - 1, "Invalid or out of range slot");
            if (!call.route().keepsSlot(slot)) {
                throw CommandException.error("slot " + slot + " not handled by this node");
            } else if (slots.get(slot)) {
                throw CommandException.error("duplicate slot number");
            }
            slots.set(slot);
        }
    }

    private int nextBetween(int least, int most, String error) {
        long value = call.nextLong(error);
        if (value < least || value > most) {
            throw CommandException.error(error);
        }
        return (int) value;
    }
}
