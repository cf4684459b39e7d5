package dev.olivine.cluster.group;

import java.io.IOException;

/** A group cannot be loaded beside what the heap holds already. */
final class HeapFullException extends IOException {
    HeapFullException(long maxBytes) {
        super(
                "This node's groups need more than the %d MB that its Java heap can load; start with more memory or a larger -Xmx."
                        .formatted(maxBytes >> 20));
    }
}
