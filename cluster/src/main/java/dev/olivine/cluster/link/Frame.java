package dev.olivine.cluster.link;

/** A call or its answer. The group matters only to Raft's calls. */
@SuppressWarnings("ArrayRecordComponent")
public record Frame(Topic topic, int group, byte[] body) {
    public Frame(Topic topic, byte[] body) {
        this(topic, 0, body);
    }
}
