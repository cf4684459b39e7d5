package dev.olivine.protocol;

/** How large a request may be. The reader asks as it goes, so a change applies at once. */
public interface RequestLimits {
    /** Only the limits of the platform's arrays. */
    RequestLimits NONE =
            new RequestLimits() {
                @Override
                public long maxBulkBytes() {
                    return Long.MAX_VALUE;
                }

                @Override
                public long maxRequestBytes() {
                    return Long.MAX_VALUE;
                }

                @Override
                public boolean authenticated() {
                    return true;
                }
            };

    long maxBulkBytes();

    long maxRequestBytes();

    /** Until a sender is, its requests are held to ten words of 16 KB: enough to log in. */
    boolean authenticated();
}
