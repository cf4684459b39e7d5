package dev.olivine.storage.table;

/**
 * The right to change the pages of a structure in place. Each page records the token under which it
 * was made. Forking a structure gives both versions new tokens, so each copies a page before its
 * first change to it, and the other never sees that change.
 */
public final class CopyOnWriteToken {
    /**
     * The total size of the pages that the structure has replaced with copies, and of the elements
     * that it has removed. A fork may still hold them, so this measures what a snapshot costs.
     */
    public long discardedBytes;

    public CopyOnWriteToken successor() {
        CopyOnWriteToken next = new CopyOnWriteToken();
        next.discardedBytes = discardedBytes;
        return next;
    }
}
