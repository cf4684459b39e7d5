package dev.olivine.storage;

/**
 * The right to change the pages of a structure in place. Forking a structure gives both halves new
 * owners, so each copies a page before its first change, and the other never sees it.
 */
final class Owner {
    /** What the structure has stopped using, ever: pages that it copied and elements that left. */
    long shedBytes;

    Owner successor() {
        Owner next = new Owner();
        next.shedBytes = shedBytes;
        return next;
    }
}
