package dev.olivine.cluster.bus;

/** A call or its answer. The group matters only to Raft's calls. */
@SuppressWarnings("ArrayRecordComponent")
public record BusFrame(CallType topic, int group, byte[] body) {
    public BusFrame(CallType topic, byte[] body) {
        this(topic, 0, body);
    }
}
