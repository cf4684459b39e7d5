package dev.olivine.cluster.bus;

/** A call or its answer. The group matters only to Raft's calls. */
@SuppressWarnings("ArrayRecordComponent")
public record BusFrame(CallType type, int group, byte[] body) {
    public BusFrame(CallType type, byte[] body) {
        this(type, 0, body);
    }
}
