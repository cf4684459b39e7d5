package dev.olivine.server.config.value;

/** Which keys are deleted to stay under {@code maxmemory}. */
public enum EvictionPolicy {
    VOLATILE_LRU,
    VOLATILE_LFU,
    VOLATILE_RANDOM,
    VOLATILE_TTL,
    ALLKEYS_LRU,
    ALLKEYS_LFU,
    ALLKEYS_RANDOM,
    NOEVICTION;

    /** Whether the policy evicts only keys that have a TTL. */
    public boolean isVolatile() {
        return name().startsWith("VOLATILE");
    }

    public boolean isRandom() {
        return this == ALLKEYS_RANDOM || this == VOLATILE_RANDOM;
    }

    public boolean tracksFrequency() {
        return this == VOLATILE_LFU || this == ALLKEYS_LFU;
    }
}
