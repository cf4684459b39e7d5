package dev.olivine.server.geo;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.session.Reply;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads and prints coordinates and distances as Valkey does. */
final class Numbers {
    private Numbers() {}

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

    /** A string with four decimals, in both versions of the protocol. */
    static void writeDistance(Reply reply, double distance) {
        reply.bulk(BigDecimal.valueOf((long) Math.rint(distance * 10_000), 4).toPlainString());
    }

    /** Two numbers with up to 17 decimals. */
    static void writePoint(Reply reply, Point point) {
        reply.array(2);
        reply.decimal(rounded(point.longitude(), 17).stripTrailingZeros().toPlainString());
        reply.decimal(rounded(point.latitude(), 17).stripTrailingZeros().toPlainString());
    }

    /** As C's {@code %f}. */
    static String sixPlaces(double value) {
        String digits = Double.isInfinite(value) ? "inf" : rounded(Math.abs(value), 6).toString();
        return Math.copySign(1, value) < 0 ? "-" + digits : digits;
    }

    private static BigDecimal rounded(double value, int decimals) {
        return new BigDecimal(value).setScale(decimals, RoundingMode.HALF_EVEN);
    }
}
