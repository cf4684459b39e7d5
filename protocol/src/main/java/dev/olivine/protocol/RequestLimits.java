package dev.olivine.protocol;

/** The size limits on requests. The reader consults them as it parses, so changes apply at once. */
public interface RequestLimits {
    /** No limits other than the maximum size of a Java array. */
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

    /** Returns whether the client has logged in. Until then it may send only ten words of 16 KB. */
    boolean authenticated();
}
