package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * The entries of a table that are not in its array: a chained scatter table with Brent's variation,
 * whose size is a power of two and never changes.
 *
 * <p>Scripts see the order of the nodes, through {@code pairs} and {@code cjson.encode}. So the
 * hashes, the choice of a free node and the handling of a collision are those of Lua 5.1.
 *
 * <p>Removing an entry only clears its value. The key stays, so that a traversal can go on from it.
 */
final class HashPart {
    static final int ABSENT = -1;

    /** Counts a boxed key and a boxed value, so that storing a number need not be charged. */
    static final int NODE_BYTES = 44;

    private static final int OVERHEAD_BYTES = 56;

    /** Stands for the key of a removed entry, once nothing else refers to that key. */
    private static final Object COLLECTED = new Object();

    /** Each node's key, then its value. */
    private final @Nullable Object[] entries;

    /** For each node, one more than the next node of its chain. */
    private int[] links;

    /** Whether other parts have the same array of links, which must be copied before it changes. */
    private boolean sharesLinks;

    /** No node from this one on is free. */
    private int freeLimit;

    /** The node that a traversal last reached, which saves finding its key again. */
    private int lastVisited;

    /** Has the {@link #filterBit} of every string key, so most absent names need no search. */
    private long nameFilter;

    HashPart(int nodes) {
        this(new int[nodes], nodes);
    }

    private HashPart(int[] links, int freeLimit) {
        this.entries = new Object[2 * links.length];
        this.links = links;
        this.freeLimit = freeLimit;
    }

    /** Returns a part with the same chains, whose entries the caller must {@link #setEntry}. */
    HashPart copyChains() {
        HashPart copy = new HashPart(links, freeLimit);
        copy.sharesLinks = true;
        sharesLinks = true;
        return copy;
    }

    /** Returns how many nodes are needed for this many entries. */
    static int nodesFor(int entries) {
        return entries <= 1 ? entries : Integer.highestOneBit(entries - 1) << 1;
    }

    static long bytesOf(int nodes) {
        return nodes == 0 ? 0 : OVERHEAD_BYTES + (long) NODE_BYTES * nodes;
    }

    int nodes() {
        return entries.length >> 1;
    }

    @Nullable Object key(int node) {
        return entries[2 * node];
    }

    @Nullable Object value(int node) {
        return entries[2 * node + 1];
    }

    void setValue(int node, @Nullable Object value) {
        entries[2 * node + 1] = value;
    }

    void setEntry(int node, Object key, @Nullable Object value) {
        if (key instanceof LuaString name) {
            nameFilter |= filterBit(name);
        }
        entries[2 * node] = key;
        setValue(node, value);
    }

    /** Removes an entry, and lets go of its key. The node stays in its chain. */
    void collect(int node) {
        entries[2 * node] = COLLECTED;
        setValue(node, null);
    }

    boolean mayHave(LuaString name) {
        return (nameFilter & filterBit(name)) != 0;
    }

    @SuppressWarnings("ReferenceEquality")
    int find(LuaString key, Meter meter) {
        if (!mayHave(key)) {
            return ABSENT;
        }
        int node = key.hashCode() & (links.length - 1);
        return key(node) == key ? node : findInChain(node, key, meter);
    }

    int find(double key, Meter meter) {
        int node = home(key);
        while (node != ABSENT && !(key(node) instanceof Double number && number == key)) {
            node = next(node, meter);
        }
        return node;
    }

    @SuppressWarnings("ReferenceEquality")
    int find(Object key, Meter meter) {
        if (key instanceof LuaString text) {
            return find(text, meter);
        } else if (key instanceof Double number) {
            return find(number.doubleValue(), meter);
        }
        int node = home(key);
        while (node != ABSENT && key(node) != key) {
            node = next(node, meter);
        }
        return node;
    }

    /** Like {@link #find(Object, Meter)}, but at once for the key that a traversal last gave. */
    @SuppressWarnings("ReferenceEquality")
    int findVisited(Object key, Meter meter) {
        return key(lastVisited) == key ? lastVisited : find(key, meter);
    }

    /** Returns the first node from this one on that has a value, or {@link #ABSENT}. */
    int visitFrom(int first, Meter meter) {
        for (int node = first; node < links.length; node++) {
            if (value(node) != null) {
                lastVisited = node;
                return node;
            }
            meter.spend(1);
        }
        return ABSENT;
    }

    void countKeys(ArraySizing sizing, Meter meter) {
        for (int node = 0; node < links.length; node++) {
            meter.spend(1);
            if (value(node) != null) {
                sizing.count(key(node));
            }
        }
    }

    /** Adds a key that is not there. Returns false, with no entry changed, if no node is free. */
    boolean add(Object key, @Nullable Object value, Meter meter) {
        int node = home(key);
        Object occupant = value(node) == null ? null : key(node);
        if (occupant != null) {
            int free = takeFreeNode();
            if (free == ABSENT) {
                return false;
            }
            if (sharesLinks) {
                links = links.clone();
                sharesLinks = false;
            }
            int occupantsHome = home(occupant);
            if (occupantsHome == node) {
                links[free] = links[node];
                links[node] = free + 1;
                node = free;
            } else {
                evict(node, occupantsHome, free, meter);
            }
        }
        setEntry(node, key, value);
        return true;
    }

    /** Moves an entry out of another key's home, so that every chain starts at its own home. */
    private void evict(int node, int chain, int free, Meter meter) {
        int previous = chain;
        while (links[previous] != node + 1) {
            previous = next(previous, meter);
        }
        links[previous] = free + 1;
        links[free] = links[node];
        links[node] = 0;
        entries[2 * free] = key(node);
        setValue(free, value(node));
    }

    private static long filterBit(LuaString name) {
        return 1L << ((name.hashCode() * 0x9E3779B1) >>> 26);
    }

    private int takeFreeNode() {
        while (freeLimit > 0) {
            if (key(--freeLimit) == null) {
                return freeLimit;
            }
        }
        return ABSENT;
    }

    private int findInChain(int first, LuaString key, Meter meter) {
        int hash = key.hashCode();
        for (int node = first; node != ABSENT; node = next(node, meter)) {
            if (key(node) instanceof LuaString text
                    && text.hashCode() == hash
                    && text.isEqual(key, meter)) {
                return node;
            }
        }
        return ABSENT;
    }

    /** The hash has no seed, so a chain can be made long. Following it counts as work. */
    private int next(int node, Meter meter) {
        meter.spend(1);
        return links[node] - 1;
    }

    private int home(Object key) {
        if (key instanceof LuaString text) {
            return text.hashCode() & (links.length - 1);
        } else if (key instanceof Double number) {
            return home(number.doubleValue());
        } else if (key instanceof Boolean truth) {
            return (truth ? 1 : 0) & (links.length - 1);
        }
        return System.identityHashCode(key) & (links.length - 1);
    }

    private int home(double key) {
        long bits = key == 0 ? 0 : Double.doubleToRawLongBits(key);
        return Integer.remainderUnsigned((int) bits + (int) (bits >>> 32), (links.length - 1) | 1);
    }
}
