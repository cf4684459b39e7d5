package dev.olivine.server.replication.replica;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.server.config.Settings;

import java.io.IOException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Logs in to a primary, and agrees with it on where its stream will start. */
final class ReplicationHandshake {
    /**
     * Valkey sends the deadlines of fields only to a replica that reads this version's snapshots.
     */
    private static final String VALKEY_VERSION = "9.1.0";

    private static final Pattern FULL =
            Pattern.compile("\\+FULLRESYNC (\\p{Alnum}{40}) (\\d{1,18})");
    private static final Pattern PARTIAL = Pattern.compile("\\+CONTINUE(?: (\\p{Alnum}{40}))?");

    /** Where the stream starts, and whether a snapshot of that place comes first. */
    record Agreement(StreamPosition start, boolean snapshotFollows) {}

    private ReplicationHandshake() {}

    /**
     * Asks for the stream from a position.
     *
     * @param takeOver whether the other server is this one's replica, and is first to become a
     *     primary
     */
    static Agreement perform(
            PrimarySocket socket, LinkServices services, StreamPosition known, boolean takeOver)
            throws IOException {
        Settings settings = services.settings();
        logIn(socket, settings);
        // A primary may lack any of these options, and PSYNC shows whatever else is wrong.
        var _ =
                socket.ask(
                        "REPLCONF", "listening-port", Integer.toString(services.announcedPort()));
        if (!settings.get(REPLICA.announceHost).isEmpty()) {
            var _ = socket.ask("REPLCONF", "ip-address", settings.get(REPLICA.announceHost));
        }
        var _ = socket.ask("REPLCONF", "capa", "eof", "capa", "psync2", "capa", "olivine");
        var _ = socket.ask("REPLCONF", "version", VALKEY_VERSION);
        String id = known.isKnown() ? known.id() : "?";
        String nextByte = known.isKnown() ? Long.toString(known.offset() + 1) : "-1";
        String reply =
                takeOver
                        ? socket.ask("PSYNC", id, nextByte, "FAILOVER")
                        : socket.ask("PSYNC", id, nextByte);
        Matcher full = FULL.matcher(reply);
        Matcher partial = PARTIAL.matcher(reply);
        if (full.matches()) {
            return new Agreement(
                    new StreamPosition(full.group(1), Long.parseLong(full.group(2)), 0), true);
        } else if (partial.matches() && known.isKnown()) {
            // A replica that took over from our primary goes on under a new id.
            String nextId = Objects.requireNonNullElse(partial.group(1), id);
            return new Agreement(
                    new StreamPosition(nextId, known.offset(), known.database()), false);
        }
        String advice = reply.startsWith("-NOAUTH") ? " Set masterauth" : "";
        throw new IOException("it answers PSYNC with " + reply + advice);
    }

    static void logIn(PrimarySocket socket, Settings settings) throws IOException {
        String user = settings.get(REPLICA.user);
        String password = settings.get(REPLICA.password);
        if (password.isEmpty()) {
            return;
        }
        String reply =
                user.isEmpty() ? socket.ask("AUTH", password) : socket.ask("AUTH", user, password);
        if (!reply.startsWith("+")) {
            // The rest of the error may quote the password.
            String code = reply.split(" ", 2)[0];
            throw new IOException(
                    "it answers AUTH with " + code + "; check masteruser and masterauth");
        }
    }
}
