package dev.olivine.server.config.value;

import dev.olivine.storage.AccessTracking.TrackedAccess;

/** Which keys are deleted to stay under {@code maxmemory}. */
public enum EvictionPolicy {
    VOLATILE_LRU,
    VOLATILE_LFU,
    VOLATILE_RANDOM,
    VOLATILE_TTL,
    VOLATILE_LRM,
    ALLKEYS_LRU,
    ALLKEYS_LFU,
    ALLKEYS_RANDOM,
    ALLKEYS_LRM,
    NOEVICTION;

    /** Whether the policy evicts only keys that have a TTL. */
    public boolean isVolatile() {
        return name().startsWith("VOLATILE");
    }

    public boolean isRandom() {
        return this == ALLKEYS_RANDOM || this == VOLATILE_RANDOM;
    }

    /** Returns what each key must record for the policy. */
    public TrackedAccess trackedAccess() {
        return switch (this) {
            case VOLATILE_LFU, ALLKEYS_LFU -> TrackedAccess.FREQUENCY;
            case VOLATILE_LRM, ALLKEYS_LRM -> TrackedAccess.LAST_CHANGE;
            default -> TrackedAccess.LAST_USE;
        };
    }
}
