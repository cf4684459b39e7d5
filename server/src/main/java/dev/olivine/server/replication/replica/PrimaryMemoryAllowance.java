package dev.olivine.server.replication.replica;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.engine.memory.ClientMemoryAccount;

import java.util.function.LongSupplier;

/**
 * The primary's part of the clients' memory, for one thread. It counts against the others, but they
 * cannot crowd it out: a client can be told to try again, and a primary cannot.
 *
 * @param maxBytes what all clients could have now. The data does crowd it out, or the replica could
 *     log a command that it has no room to read at a restart.
 */
record PrimaryMemoryAllowance(ClientMemoryAccount account, LongSupplier maxBytes)
        implements MemoryAllowance, AutoCloseable {
    @Override
    public boolean reserve(long bytes) {
        boolean granted = account.heldBytes() + bytes <= maxBytes.getAsLong();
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
