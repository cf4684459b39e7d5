package dev.olivine.server.replication;

import java.io.IOException;

/** A failure that connecting again would only repeat. The message says why, for the operator. */
final class Halt extends IOException {
    Halt(String message) {
        super(message);
    }
}
