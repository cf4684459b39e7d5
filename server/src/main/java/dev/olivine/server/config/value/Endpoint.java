package dev.olivine.server.config.value;

import java.util.List;
import java.util.Optional;

/** Where another server listens. */
public record Endpoint(String host, int port) implements Comparable<Endpoint> {
    /**
     * Matches a host name or a literal address. It excludes spaces and line breaks, so a host is
     * safe to print in INFO and the log.
     */
    static final String HOST = "[\\w.:%-]{1,255}";

    private static final int MAX_PORT = 65_535;

    /** Parses a host and a port. Returns empty for no words, and for "no one". */
    public static Optional<Endpoint> parse(List<String> words) throws SettingsException {
        if (words.isEmpty() || String.join(" ", words).equalsIgnoreCase("no one")) {
            return Optional.empty();
        } else if (words.size() != 2) {
            throw new SettingsException("wrong number of arguments");
        } else if (!words.getLast().matches("[1-9]\\d{0,4}")
                || Integer.parseInt(words.getLast()) > MAX_PORT) {
            throw new SettingsException("Invalid master port");
        } else if (!words.getFirst().matches(HOST)) {
            throw new SettingsException("Invalid master host");
        }
        return Optional.of(new Endpoint(words.getFirst(), Integer.parseInt(words.getLast())));
    }

    /** Returns whether some text has the form of a host name or a literal address. */
    public static boolean isHost(String text) {
        return text.matches(HOST);
    }

    /** Formats this endpoint in the form that {@link #parse} reads. */
    public String text() {
        return host + " " + port;
    }

    @Override
    public int compareTo(Endpoint other) {
        return host.equals(other.host)
                ? Integer.compare(port, other.port)
                : host.compareTo(other.host);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
