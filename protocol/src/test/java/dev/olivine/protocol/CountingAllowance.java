package dev.olivine.protocol;

/** Grants memory up to a limit, and none that is only nice to have. */
final class CountingAllowance implements MemoryAllowance {
    private final long limit;
    long held;
    long peak;

    CountingAllowance(long limit) {
        this.limit = limit;
    }

    @Override
    public boolean reserve(long bytes) {
        if (bytes > limit - held) {
            return false;
        }
        held += bytes;
        peak = Math.max(peak, held);
        return true;
    }

    @Override
    public boolean isPlentiful() {
        return false;
    }

    @Override
    public void release(long bytes) {
        held -= bytes;
    }
}
