package dev.olivine.server.replication.primary;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.protocol.Integers;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;

import java.io.IOException;
import java.io.InputStream;

/** Reads what a replica sends while it is served: its offsets, and empty lines while it loads. */
final class AckReader implements RequestLimits {
    private static final int MAX_REQUEST_BYTES = 4096;

    private final ConnectedReplica replica;
    private final RequestReader reader;
    private final Runnable onAck;

    AckReader(ConnectedReplica replica, MemoryAllowance allowance, Runnable onAck) {
        this.replica = replica;
        this.reader = RequestReader.forClient(this, allowance);
        this.onAck = onAck;
    }

    /** Reads until the input ends, and returns why it did. */
    String readAll(InputStream in) {
        try {
            while (reader.fill(in) >= 0) {
                replica.noteHeard();
                for (Request request = reader.next(); request != null; request = reader.next()) {
                    take(request);
                }
            }
            return "it closed the connection";
        } catch (ProtocolException | NumberFormatException e) {
            return "it sent something other than acknowledgements";
        } catch (IOException e) {
            return DataException.describe(e);
        }
    }

    /** Any other command is passed over, since its reply would land in the stream. */
    private void take(Request request) {
        if (request.count() >= 3 && request.is(0, "replconf") && request.is(1, "ack")) {
            if (request.count() >= 5 && request.is(3, "fack")) {
                replica.syncedOffset = number(request, 4);
            }
            replica.appliedOffset = Math.max(number(request, 2), 0);
            onAck.run();
        }
    }

    private static long number(Request request, int index) {
        return Integers.parse(request.data(), request.offset(index), request.length(index));
    }

    @Override
    public long maxBulkBytes() {
        return MAX_REQUEST_BYTES;
    }

    @Override
    public long maxRequestBytes() {
        return 64L * MAX_REQUEST_BYTES;
    }

    @Override
    public boolean authenticated() {
        return true;
    }
}
