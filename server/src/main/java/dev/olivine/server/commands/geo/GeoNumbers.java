package dev.olivine.server.commands.geo;

import dev.olivine.protocol.FixedPoint;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads and prints coordinates and distances as Valkey does. */
final class GeoNumbers {
    private static final double DECIMALS = (double) FixedPoint.ONE;
    private static final int DISTANCE_STEPS = 10_000;

    private GeoNumbers() {}

    /** Reads a unit, and returns its length in meters. */
    static double nextUnit(Call call) {
        if (call.accept("M")) {
            return 1;
        } else if (call.accept("KM")) {
            return 1000;
        } else if (call.accept("FT")) {
            return 0.3048;
        } else if (call.accept("MI")) {
            return 1609.34;
        }
        throw CommandException.error("unsupported unit provided. please use M, KM, FT, MI");
    }

    /** Writes a distance as a string with four decimals, in both RESP2 and RESP3. */
    static void writeDistance(Reply reply, double distance) {
        long steps = (long) Math.rint(distance * DISTANCE_STEPS);
        byte[] text = new byte[Integers.MAX_LENGTH];
        int point = Integers.write(steps / DISTANCE_STEPS, text, 0);
        // Adding 10,000 keeps the leading zeros. The decimal point then overwrites its leading 1.
        int end = Integers.write(DISTANCE_STEPS + steps % DISTANCE_STEPS, text, point);
        text[point] = '.';
        reply.bulk(text, 0, end);
    }

    /** Writes a longitude and a latitude, each with up to 17 decimals. */
    static void writePoint(Reply reply, GeoPoint point) {
        reply.array(2);
        reply.decimal(rounded(point.longitude()));
        reply.decimal(rounded(point.latitude()));
    }

    /** Formats a number as C's {@code %f} does. */
    static String sixPlaces(double value) {
        String digits =
                Double.isInfinite(value)
                        ? "inf"
                        : new BigDecimal(value)
                                .abs()
                                .setScale(6, RoundingMode.HALF_EVEN)
                                .toString();
        return Math.copySign(1, value) < 0 ? "-" + digits : digits;
    }

    private static FixedPoint rounded(double degrees) {
        int whole = (int) degrees;
        double fraction = degrees - whole;
        // The product has more digits than a double holds. The fused multiply-add recovers those
        // lost to rounding.
        double scaled = Math.rint(fraction * DECIMALS);
        long lost = (long) Math.rint(Math.fma(fraction, DECIMALS, -scaled));
        return new FixedPoint(whole, (long) scaled + lost);
    }
}
