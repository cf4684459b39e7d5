package dev.olivine.server.session;

/** What a client has said that its SYNC is to send. */
public record BackupWish(boolean withoutStream, boolean onlyFunctions) {
    static final BackupWish UNSAID = new BackupWish(false, false);
}
