package dev.olivine.server.commands.geo;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads and prints coordinates and distances as Valkey does. */
final class GeoNumbers {
    private static final double DECIMALS = 1e17;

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
        reply.bulk(BigDecimal.valueOf((long) Math.rint(distance * 10_000), 4).toPlainString());
    }

    /** Writes a longitude and a latitude, each with up to 17 decimals. */
    static void writePoint(Reply reply, GeoPoint point) {
        reply.array(2);
        reply.decimal(coordinate(point.longitude()));
        reply.decimal(coordinate(point.latitude()));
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

    private static String coordinate(double degrees) {
        int whole = (int) Math.abs(degrees);
        double fraction = Math.abs(degrees) - whole;
        // The product has more digits than a double holds. The fused multiply-add recovers those
        // lost to rounding.
        double scaled = Math.rint(fraction * DECIMALS);
        long decimals = (long) scaled + (long) Math.rint(Math.fma(fraction, DECIMALS, -scaled));
        StringBuilder text = new StringBuilder(degrees < 0 ? "-" : "").append(whole);
        int point = text.length();
        // Adding 10^17 keeps the leading zeros. The decimal point then overwrites its leading 1.
        text.append((long) DECIMALS + decimals).setCharAt(point, '.');
        int end = text.length();
        while (text.charAt(end - 1) == '0') {
            end--;
        }
        return text.substring(0, decimals == 0 ? point : end);
    }
}
