package dev.olivine.server.commands.info;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoField;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * INFO and TIME. docs/operate/monitoring.md lists the fields of Valkey's INFO that would be false
 * here.
 */
public final class InfoCommand {
    private static final int USUAL_BYTES = 8192;
    private static final Set<String> EVERY_SECTION = Set.of("all", "everything");

    private final InstantSource clock;
    private final List<InfoPart> parts;

    public InfoCommand(InstantSource clock, List<InfoPart> parts) {
        this.clock = clock;
        this.parts = parts;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("info [section...]")
                        .minArity(1)
                        .locks(EVERY_SHARD)
                        .evenWhileLoading()
                        .in(DANGEROUS)
                        .tips(NONDETERMINISTIC, TO_ALL_SHARDS, MERGED_SPECIALLY)
                        .summary("Describes the server's state.")
                        .differs(
                                "`redis_version` is `"
                                        + ConnectionCommands.REDIS_VERSION
                                        + "`, beside `olivine_version`. `used_memory` counts keys,"
                                        + " values and tables, and `maxmemory` is the limit in"
                                        + " force. [A few fields](../operate/monitoring.md#info)"
                                        + " are left out.")
                        .runsWithServer(this::info),
                control("time")
                        .evenWhileLoading()
                        .fast()
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the server's clock, as seconds and microseconds.")
                        .runsWithServer(this::time));
    }

    private void time(ServerCall call) {
        Instant now = clock.instant();
        call.reply().array(2);
        call.reply().bulk(Long.toString(now.getEpochSecond()));
        call.reply().bulk(Long.toString(now.getLong(ChronoField.MICRO_OF_SECOND)));
    }

    private void info(ServerCall call) {
        Set<String> wanted = new HashSet<>();
        while (call.hasNext()) {
            wanted.add(call.nextText().toLowerCase(Locale.ROOT));
        }
        boolean defaults = wanted.isEmpty() || wanted.contains("default");
        boolean all = !Collections.disjoint(wanted, EVERY_SECTION);
        StringBuilder text = new StringBuilder(USUAL_BYTES);
        for (InfoPart part : parts) {

            if (all || wanted.contains(part.name()) || (defaults && part.isDefault())) {
                part.writer().write(new InfoSection(part.title(), text), call.keyspace());
            }
        }
        call.reply().verbatim(text.toString());
    }
}
