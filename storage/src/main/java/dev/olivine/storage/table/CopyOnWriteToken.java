package dev.olivine.storage.table;

/**
 * The right to change the pages of a structure in place. Forking a structure gives both halves new
 * owners, so each copies a page before its first change, and the other never sees it.
 */
public final class CopyOnWriteToken {
    /** What the structure has stopped using, ever: pages that it copied and elements that left. */
    public long shedBytes;

    public CopyOnWriteToken successor() {
        CopyOnWriteToken next = new CopyOnWriteToken();
        next.shedBytes = shedBytes;
        return next;
    }
}
