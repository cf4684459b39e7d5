package dev.olivine.storage;

/**
 * The most that one collection may hold. Its structures would fail a little beyond these, in the
 * middle of a command. So a command asks first, for the most that it could add.
 *
 * @param members of a hash, set or sorted set
 * @param slabBytes the slabs of a hash, set or sorted set, which hold its members of up to 16 KB
 * @param listElements of a list
 */
public record CollectionLimits(int members, long slabBytes, int listElements) {
    /**
     * A table has 2<sup>17</sup> segments, which fill unevenly up to 768 members, and as many
     * slabs, each of at least 96 KB. A list counts its elements in an {@code int}.
     */
    public static final CollectionLimits DEFAULT =
            new CollectionLimits(75_000_000, 11L << 30, 2_000_000_000);

    /** For stored data, which was accepted once and may be laid out a little differently now. */
    public static final CollectionLimits NONE =
            new CollectionLimits(Integer.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE);

    /** More than a member's header, score and deadline take. */
    private static final int MEMBER_OVERHEAD_BYTES = 40;

    /** Returns the most slab space that members take, given their number and total length. */
    public static long slabBytesFor(long members, long length) {
        // A block is rounded up to its class, or is an idle one of a class a little larger.
        return (length + members * MEMBER_OVERHEAD_BYTES) * 3 / 2;
    }

    /** Throws unless a collection may have so many elements, and slabs of such a size. */
    public void require(ValueType type, long elements, long bytesInSlabs) {
        int most = type == ValueType.LIST ? listElements : members;
        if (elements > most) {
            throw new TableFullException("a " + type.label(), most + " elements");
        } else if (type != ValueType.LIST && bytesInSlabs > slabBytes) {
            throw new TableFullException(
                    "a " + type.label(),
                    slabBytes + " bytes of elements that are under 16 KB each");
        }
    }
}
