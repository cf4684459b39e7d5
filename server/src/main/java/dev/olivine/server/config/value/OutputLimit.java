package dev.olivine.server.config.value;

/**
 * How many bytes of replies may wait for one client. A size of 0 is no limit.
 *
 * @param hardBytes closes the client at once
 * @param softBytes closes the client once it has stayed above this for {@code softSeconds}
 */
public record OutputLimit(long hardBytes, long softBytes, long softSeconds) {
    String text() {
        return hardBytes + " " + softBytes + " " + softSeconds;
    }
}
