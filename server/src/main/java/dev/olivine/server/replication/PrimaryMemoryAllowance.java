package dev.olivine.server.replication;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.engine.memory.ClientMemoryAccount;

/**
 * The primary's part of the clients' memory, for one thread. It counts against the others, but they
 * cannot crowd it out: a client can be told to try again, and a primary cannot.
 */
record PrimaryMemoryAllowance(ClientMemoryAccount account, long maxBytes)
        implements MemoryAllowance, AutoCloseable {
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
