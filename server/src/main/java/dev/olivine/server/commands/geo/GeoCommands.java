package dev.olivine.server.commands.geo;

import static dev.olivine.server.dispatch.api.AclCategory.GEO;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.server.commands.collections.MemberArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.SortedSetValue;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** GEOADD, GEOPOS, GEOHASH and GEODIST. */
public final class GeoCommands {
    private static final int WORDS_PER_PLACE = 3;

    private GeoCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "geo",
                write("geoadd key [NX | XX] [CH] <longitude latitude member>...")
                        .minArity(5)
                        .key(UPDATE)
                        .grows()
                        .notifies("zadd")
                        .in(GEO)
                        .summary("Adds places to a sorted set, or moves them.")
                        .runs(GeoCommands::add),
                read("geopos key [member...]")
                        .minArity(2)
                        .key(READ)
                        .in(GEO)
                        .summary("Returns the longitude and latitude of some places.")
                        .runs(call -> describe(call, GeoNumbers::writePoint, Reply::nilArray)),
                read("geohash key [member...]")
                        .minArity(2)
                        .key(READ)
                        .in(GEO)
                        .summary("Returns the geohash strings of some places.")
                        .runs(call -> describe(call, GeoCommands::writeGeohash, Reply::nil)),
                read("geodist key member1 member2 [M | KM | FT | MI]")
                        .minArity(4)
                        .key(READ)
                        .in(GEO)
                        .summary("Returns the distance between two places.")
                        .runs(GeoCommands::distance));
    }

    private static void add(Call call) {
        Key key = call.nextKey();
        boolean onlyNew = false;
        boolean onlyOld = false;
        boolean countsMoved = false;
        int first;
        do {
            first = call.position();
            onlyNew |= call.accept("NX");
            onlyOld |= call.accept("XX");
            countsMoved |= call.accept("CH");
        } while (first != call.position());
        if (!call.hasNext() || call.remaining() % WORDS_PER_PLACE != 0 || (onlyNew && onlyOld)) {
            throw CommandException.syntax();
        }
        double[] scores = new double[call.remaining() / WORDS_PER_PLACE];
        int longest = 0;
        for (int i = 0; i < scores.length; i++) {
            scores[i] = (double) GeoPoint.next(call).score();
            longest = Math.max(longest, call.nextBytes().length());
        }
        SortedSetValue set = call.db().changing().sortedSet(key);
        call.requireRoom(set, scores.length);
        set.expect(scores.length, longest);
        int counted = 0;
        for (int i = 0; i < scores.length; i++) {
            call.seek(first + WORDS_PER_PLACE * i + 2);
            double old = set.score(call.nextBytes());
            boolean isNew = Double.isNaN(old);
            if (isNew ? !onlyOld : !onlyNew && old != scores[i]) {
                set.addSought(scores[i]);
                counted += isNew || countsMoved ? 1 : 0;
            }
        }
        call.reply().integer(counted);
    }

    private static void describe(
            Call call, BiConsumer<Reply, GeoPoint> present, Consumer<Reply> absent) {
        SortedSetValue set = call.db().reading().sortedSet(call.nextKey());
        call.reply().array(call.remaining());
        while (call.hasNext()) {
            MemberArguments.prefetch(call, set, 1);
            double score = set.score(call.nextBytes());
            if (Double.isNaN(score)) {
                absent.accept(call.reply());
            } else {
                present.accept(call.reply(), GeoPoint.ofScore(score));
            }
        }
    }

    private static void writeGeohash(Reply reply, GeoPoint point) {
        reply.bulk(GeoCell.geohash(point));
    }

    private static void distance(Call call) {
        Key key = call.nextKey();
        Bytes first = call.nextBytes();
        Bytes second = call.nextBytes();
        double unitMeters = call.remaining() == 1 ? GeoNumbers.nextUnit(call) : 1;
        call.expectEnd();
        SortedSetValue set = call.db().reading().sortedSet(key);
        double from = set.score(first);
        double to = set.score(second);
        if (Double.isNaN(from) || Double.isNaN(to)) {
            call.reply().nil();
        } else {
            double meters = GeoPoint.ofScore(from).metersTo(GeoPoint.ofScore(to));
            GeoNumbers.writeDistance(call.reply(), meters / unitMeters);
        }
    }
}
