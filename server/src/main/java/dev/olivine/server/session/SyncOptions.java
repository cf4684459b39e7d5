package dev.olivine.server.session;

/** What a client has said that its SYNC is to send. */
public record SyncOptions(boolean withoutStream, boolean onlyFunctions) {
    static final SyncOptions UNSAID = new SyncOptions(false, false);
}
