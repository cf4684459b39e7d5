package dev.olivine.server.commands.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.util.Locale;

/** The lines of one section of INFO. */
public final class InfoSection {
    /** Fills a section, with every shard locked. */
    public interface Writer {
        void write(InfoSection section, LockedKeyspace locked);
    }

    private static final String UNITS = "KMGTP";

    private final StringBuilder text;

    InfoSection(String title) {
        text = new StringBuilder("# ").append(title).append("\r\n");
    }

    /** Adds a field. Line breaks in the value, which may be a path, become spaces. */
    public InfoSection field(String name, Object value) {
        String oneLine = value.toString().replace('\r', ' ').replace('\n', ' ');
        text.append(name).append(':').append(Bytes.of(oneLine.getBytes(UTF_8))).append("\r\n");
        return this;
    }

    InfoSection flag(String name, boolean value) {
        return field(name, value ? 1 : 0);
    }

    InfoSection status(String name, boolean ok) {
        return field(name, ok ? "ok" : "err");
    }

    /** Adds a size in bytes, followed by its {@code _human} form. */
    InfoSection size(String name, long bytes) {
        int power =
                Math.min(
                        (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10,
                        UNITS.length());
        String human =
                power == 0
                        ? bytes + "B"
                        : String.format(
                                Locale.ROOT,
                                "%.2f%c",
                                bytes / Math.pow(1024, power),
                                UNITS.charAt(power - 1));
        return field(name, bytes).field(name + "_human", human);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
