package dev.olivine.server.commands.info;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.storage.keyspace.LockedKeyspace;

/** The lines of one section of INFO. */
public final class InfoSection {
    /** Fills a section, with every shard locked. */
    public interface Writer {
        void write(InfoSection section, LockedKeyspace locked);
    }

    private static final String UNITS = "KMGTP";

    /** The whole reply, with one character for each byte. */
    private final StringBuilder text;

    /** Begins a section at the end of a reply. */
    InfoSection(String title, StringBuilder text) {
        this.text = text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
    }

    /** Adds a field. Line breaks in the value, which may be a path, become spaces. */
    public InfoSection field(String name, Object value) {
        String oneLine = value.toString().replace('\r', ' ').replace('\n', ' ');
        byte[] encoded = oneLine.getBytes(UTF_8);
        text.append(name).append(':').append(new String(encoded, ISO_8859_1)).append("\r\n");
        return this;
    }

    public InfoSection field(String name, long value) {
        text.append(name).append(':').append(value).append("\r\n");
        return this;
    }

    public InfoSection flag(String name, boolean value) {
        return field(name, value ? 1 : 0);
    }

    InfoSection status(String name, boolean ok) {
        return field(name, ok ? "ok" : "err");
    }

    InfoSection zeros(String... names) {
        for (String name : names) {
            field(name, 0);
        }
        return this;
    }

    /** Adds a number that is not negative, with two decimals. */
    InfoSection decimal(String name, double value) {
        text.append(name).append(':').append(fixed(value, 2)).append("\r\n");
        return this;
    }

    InfoSection percentage(String name, long part, long whole) {
        text.append(name)
                .append(':')
                .append(fixed(100.0 * part / Math.max(whole, 1), 2))
                .append("%\r\n");
        return this;
    }

    /** Adds by how much one size exceeds another, as a {@code _ratio} and in {@code _bytes}. */
    InfoSection excess(String name, long bytes, long baseBytes) {
        return decimal(name + "_ratio", (double) bytes / Math.max(baseBytes, 1))
                .field(name + "_bytes", bytes - baseBytes);
    }

    /** Adds a size in bytes, followed by its {@code _human} form. */
    InfoSection size(String name, long bytes) {
        int power =
                Math.min(
                        (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10,
                        UNITS.length());
        field(name, bytes);
        text.append(name).append("_human:");
        if (power == 0) {
            text.append(bytes).append('B');
        } else {
            text.append(fixed(bytes / (double) (1L << (10 * power)), 2))
                    .append(UNITS.charAt(power - 1));
        }
        text.append("\r\n");
        return this;
    }

    /** Prints a number that is not negative with so many decimals, far faster than a Formatter. */
    static String fixed(double value, int decimals) {
        long scale = 1;
        for (int i = 0; i < decimals; i++) {
            scale *= 10;
        }
        long scaled = Math.round(value * scale);
        return scaled / scale + "." + Long.toString(scale + scaled % scale).substring(1);
    }
}
