package dev.olivine.server.commands.transfer;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;

import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.dispatch.api.SecretArguments;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.security.tls.TlsService;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;

/** Declares MIGRATE and serializes its keys. A {@link Migration} then sends and deletes them. */
public final class MigrateCommand {
    private final Engine engine;
    private final Settings settings;
    private final TlsService tls;
    private final ThreadFactory threads;
    private final BooleanSupplier stopping;

    /** The keys that any MIGRATE is moving. A key is added and removed under its shard's lock. */
    private final Set<Migration.MovingKey> movingKeys = ConcurrentHashMap.newKeySet();

    /** Creates the command. {@code stopping} lets a transfer give up when the server shuts down. */
    public MigrateCommand(
            Engine engine,
            Settings settings,
            TlsService tls,
            ThreadFactory threads,
            BooleanSupplier stopping) {
        this.engine = engine;
        this.settings = settings;
        this.tls = tls;
        this.threads = threads;
        this.stopping = stopping;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "generic",
                write(
                                "migrate host port key destination-db timeout [COPY] [REPLACE]"
                                    + " [AUTH password | AUTH2 username password] [KEYS key...]")
                        .minArity(6)
                        .keys(
                                new KeySpec.Unless(
                                        new KeySpec.Range(
                                                READ_AND_DELETE, MigrateOptions.KEY, 1, 1),
                                        request -> MigrateOptions.firstListedKey(request) > 0))
                        .withValue()
                        .keys(
                                new KeySpec.Rest(
                                        KeyUse.READ_AND_DELETE_IF_FOUND,
                                        "KEYS",
                                        -2,
                                        MigrateOptions::firstListedKey))
                        .withValue()
                        .keyUse(_ -> READ_AND_DELETE)
                        .in(KEYSPACE, DANGEROUS)
                        .tips(CommandTip.NONDETERMINISTIC)
                        .hides(credentials("AUTH", 1).and(credentials("AUTH2", 2)))
                        .neverGrows()
                        .summary("Moves or copies keys to another server.")
                        .differs(
                                "[Other clients go on"
                                        + " meanwhile](../start/migrating.md#moving-keys), and the"
                                        + " target can be Redis too. Connections are not cached.")
                        .runsWithServer(this::run));
    }

    private static SecretArguments credentials(String option, int words) {
        return SecretArguments.after(option, words, "COPY", "REPLACE", "KEYS");
    }

    private void run(ServerCall call) {
        if (call.unlockedStep() instanceof Migration sent) {
            // The gate is held here only if a shutdown has aborted a script, whose partial writes
            // must not be sent.
            engine.keyspace().busyScriptGate().refuseIfClosed();
            sent.finish(call);
            return;
        }
        MigrateOptions options = MigrateOptions.parse(call);
        List<MigratedKey> migratedKeys = new ArrayList<>();
        for (Key key : options.keys()) {
            if (!options.copy()
                    && movingKeys.contains(new Migration.MovingKey(call.db().index(), key))) {
                throw new CommandException("TRYAGAIN another MIGRATE is moving one of these keys");
            }
            Entry entry = call.db().read(key);
            if (entry != null) {
                migratedKeys.add(MigratedKey.of(call, key, entry, options.replace()));
            }
        }
        if (migratedKeys.isEmpty()) {
            call.reply().status("NOKEY");
            return;
        }
        Migration migration =
                new Migration(
                        engine,
                        options,
                        new MigrationTarget(options, settings, tls, threads, stopping),
                        movingKeys,
                        call.session().allowance(),
                        migratedKeys);
        if (call.inTransaction()) {
            migration.runLocked(call);
        } else {
            migration.prepareToUnlock(call);
            call.runUnlocked(migration);
        }
    }
}
