package dev.olivine.server.replication.primary;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * What one replica may be sent: all that its {@link ReplicaKind} holds, and the data of extensions
 * only if it has their modules. A handshake does not show whether a Redis or a Valkey has, so that
 * takes the operator's word. Olivine itself halts with an error at what it lacks.
 */
final class ReplicaAbilities {
    private static final String REMEDY = " (if it has the module, set replicas-have-modules yes)";

    private final ReplicaKind kind;
    private final boolean hasModules;
    private final CommandScanner ofKind;

    /** A scanner takes only so many forms, and extensions may have any number of commands. */
    private final List<CommandScanner> ofModules = new ArrayList<>();

    /** Something that must not be sent, and where its command begins in a piece of the stream. */
    record StreamRefusal(String reason, int start) {}

    ReplicaAbilities(ReplicaKind kind, Settings settings, CommandTable commands) {
        this.kind = kind;
        this.hasModules =
                kind == ReplicaKind.OLIVINE
                        || settings.get(SettingCatalog.PRIMARY.replicasHaveModules);
        this.ofKind = new CommandScanner(kind.unknownForms());
        List<UnknownForm> forms =
                hasModules ? List.of() : UnknownForm.ofModules(commands.moduleWrites());
        for (int from = 0; from < forms.size(); from += Long.SIZE) {
            ofModules.add(
                    new CommandScanner(
                            forms.subList(from, Math.min(from + Long.SIZE, forms.size()))));
        }
    }

    /** Returns the dialect in which to send a snapshot, or throws if none will do. */
    RdbDialect dialectFor(Snapshot snapshot) throws DataException {
        if (!hasModules && !snapshot.moduleTypeNames().isEmpty()) {
            throw new DataException(
                    "the data has the module type %s, which %s may lack%s"
                            .formatted(
                                    String.join(" and ", snapshot.moduleTypeNames()),
                                    kind.product,
                                    REMEDY));
        }
        return kind.dialectFor(snapshot);
    }

    /** Takes the stream's next piece. Once it has refused one, it must not be called again. */
    @Nullable StreamRefusal scan(byte[] piece, int length) {
        StreamRefusal first = refusal(ofKind.scan(piece, length), "lacks");
        for (CommandScanner scanner : ofModules) {
            StreamRefusal found =
                    refusal(
                            scanner.scan(piece, first == null ? length : first.start()),
                            "may lack" + REMEDY);
            first = found == null ? first : found;
        }
        return first;
    }

    private @Nullable StreamRefusal refusal(
            CommandScanner.@Nullable FoundCommand found, String verdict) {
        return found == null
                ? null
                : new StreamRefusal(
                        "the stream holds %s, which %s %s"
                                .formatted(found.description(), kind.product, verdict),
                        found.start());
    }
}
