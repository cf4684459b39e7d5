package dev.olivine.cluster.link;

import java.io.IOException;

/** The other node has heard a call, and says why it did not carry it out. */
public final class Refusal extends IOException {
    public Refusal(String reason) {
        super(reason);
    }
}
