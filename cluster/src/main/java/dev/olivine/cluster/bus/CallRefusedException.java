package dev.olivine.cluster.bus;

import java.io.IOException;

/** The other node has heard a call, and says why it did not carry it out. */
public final class CallRefusedException extends IOException {
    public CallRefusedException(String reason) {
        super(reason);
    }
}
