package dev.olivine.server.replication;

import dev.olivine.protocol.Allowance;
import dev.olivine.server.memory.Account;

/**
 * The primary's part of the clients' memory, for one thread. It counts against the others, but they
 * cannot crowd it out: a client can be told to try again, and a primary cannot.
 */
record Share(Account account, long maxBytes) implements Allowance, AutoCloseable {
    @Override
    public boolean reserve(long bytes) {
        boolean granted = account.heldBytes() + bytes <= maxBytes;
        account.charge(granted ? bytes : 0);
        return granted;
    }

    @Override
    public boolean isPlentiful() {
        return account.isPlentiful();
    }

    @Override
    public void release(long bytes) {
        account.release(bytes);
    }

    @Override
    public void close() {
        account.close();
    }
}
