package dev.olivine.server.security.acl;

import java.util.List;

/** A request, as rules see it. */
public interface AccessRequest {
    /** No rule names a first argument this long, so no more of one need be read. */
    int MAX_ARGUMENT_BYTES = 1024;

    /** The command's name, then its parent's and its categories', as rules spell them. */
    List<String> names();

    /** The {@link #names} of each command that gives the same power. Most commands have none. */
    List<List<String>> counterparts();

    /** Whether every user may run the command, as AUTH. */
    boolean isForEveryone();

    /** As it was sent, the command first. Empty past the end. */
    String word(int index);

    /** Shows every database, key and channel that the request would reach. */
    void show(SelectorCheck inspection);
}
