package dev.olivine.server.commands.geo;

import static dev.olivine.server.dispatch.api.AclCategory.GEO;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.protocol.Doubles;
import dev.olivine.protocol.Request;
import dev.olivine.server.commands.geo.GeoMatches.Hit;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.SortedSetValue;

import java.util.ArrayList;
import java.util.List;

/** The commands that find the places in a region. */
public final class GeoSearchCommands {
    private static final String UNIT = " <M | KM | FT | MI>";
    private static final String REGION =
            " [FROMMEMBER member | FROMLONLAT longitude latitude] <BYRADIUS radius"
                    + UNIT
                    + " | BYBOX width height"
                    + UNIT
                    + " | BYPOLYGON count <longitude latitude>...>";
    private static final String CHOICE = " [ASC | DESC] [COUNT count [ANY]]";
    private static final String DETAILS = " [WITHCOORD] [WITHDIST] [WITHHASH]";
    private static final String FROM_POSITION =
            " key longitude latitude radius" + UNIT + CHOICE + DETAILS;
    private static final String FROM_MEMBER = " key member radius" + UNIT + CHOICE + DETAILS;

    private static final Bytes DEL = Bytes.of("DEL");
    private static final Bytes ZADD = Bytes.of("ZADD");
    private static final int MEMBERS_PER_ZADD = 1024;

    /** Estimated log bytes for each member besides its name: the score and the RESP framing. */
    private static final int LOGGED_BYTES_PER_MEMBER = 48;

    private GeoSearchCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "geo",
                read("geosearch key" + REGION + CHOICE + DETAILS)
                        .minArity(7)
                        .key(READ)
                        .in(GEO)
                        .summary("Returns the places in a circle, a box or a polygon.")
                        .runs(call -> answer(call, GeoQuery.ofSearch(call, null))),
                write("geosearchstore destination source" + REGION + CHOICE + " [STOREDIST]")
                        .minArity(8)
                        .key(OVERWRITE)
                        .key(READ)
                        .grows()
                        .in(GEO)
                        .summary("Stores those places, or their distances, as a sorted set.")
                        .differs("A stored distance may differ in its last digits.")
                        .runs(call -> answer(call, GeoQuery.ofSearch(call, call.nextKey()))),
                storing("georadius" + FROM_POSITION, 6)
                        .summary("Returns or stores the places around a position.")
                        .runs(call -> answer(call, GeoQuery.ofRadius(call, false, true))),
                reading("georadius_ro" + FROM_POSITION, 6)
                        .summary("Returns the places around a position.")
                        .runs(call -> answer(call, GeoQuery.ofRadius(call, false, false))),
                storing("georadiusbymember" + FROM_MEMBER, 5)
                        .summary("Returns or stores the places around another.")
                        .runs(call -> answer(call, GeoQuery.ofRadius(call, true, true))),
                reading("georadiusbymember_ro" + FROM_MEMBER, 5)
                        .summary("Returns the places around another.")
                        .runs(call -> answer(call, GeoQuery.ofRadius(call, true, false))));
    }

    private static CommandBuilder reading(String usage, int words) {
        return read(usage).minArity(words).key(READ).in(GEO);
    }

    private static CommandBuilder storing(String usage, int words) {
        return write(usage + " [STORE key | STOREDIST key]")
                .minArity(words)
                .key(READ)
                .keys(destination("STORE", words))
                .keys(destination("STOREDIST", words))
                .grows()
                .notifies("georadiusstore")
                .in(GEO);
    }

    private static KeySpec destination(String keyword, int firstOption) {
        return new KeySpec.Found(
                OVERWRITE, keyword, firstOption, words -> keyAfter(keyword, words, firstOption));
    }

    /**
     * Returns the index of the key after the last {@code keyword}, or 0. Keys may look like
     * options.
     */
    private static int keyAfter(String keyword, Request request, int firstOption) {
        int found = 0;
        for (int at = firstOption; at + 1 < request.count(); at++) {
            if (request.is(at, "STORE") || request.is(at, "STOREDIST")) {
                found = request.is(at, keyword) ? at + 1 : found;
                at++;
            }
        }
        return found;
    }

    private static void answer(Call call, GeoQuery query) {
        List<Hit> hits = GeoMatches.of(call, query);
        if (query.destination == null) {
            call.reply().array(hits.size());
            hits.forEach(hit -> describe(call.reply(), query, hit));
            return;
        } else if (hits.isEmpty()) {
            call.effects().deleteAndLog(query.destination);
        } else {
            store(call, query, query.destination, hits);
        }
        call.reply().integer(hits.size());
    }

    private static void describe(Reply reply, GeoQuery query, Hit hit) {
        if (query.details() > 0) {
            reply.array(1 + query.details());
        }
        reply.bulk(hit.name());
        if (query.withDistance) {
            GeoNumbers.writeDistance(reply, hit.meters() / query.unitMeters);
        }
        if (query.withScore) {
            reply.integer((long) hit.score());
        }
        if (query.withPoint) {
            GeoNumbers.writePoint(reply, GeoPoint.ofScore(hit.score()));
        }
    }

    /**
     * Stores the hits. The result is logged instead of the search, because another machine's
     * trigonometry may differ in the last bit, and because Redis cannot replay BYPOLYGON.
     */
    private static void store(Call call, GeoQuery query, Key destination, List<Hit> hits) {
        long nameBytes = hits.stream().mapToLong(hit -> hit.name().length()).sum();
        long keyBytes = (long) destination.length() * (hits.size() / MEMBERS_PER_ZADD + 2);
        call.memory().require(2 * nameBytes);
        call.memory()
                .requireForLog(nameBytes + keyBytes + (long) LOGGED_BYTES_PER_MEMBER * hits.size());
        SortedSetValue stored = call.db().overwriting().sortedSet(destination);
        stored.expect(hits.size(), 0);
        // The hits may be views of the destination, which is replaced only at the end.
        stored.beginFilling();
        List<Bytes[]> additions = new ArrayList<>();
        for (int from = 0; from < hits.size(); from += MEMBERS_PER_ZADD) {
            List<Bytes> words = new ArrayList<>(List.of(ZADD, destination));
            for (Hit hit : hits.subList(from, Math.min(from + MEMBERS_PER_ZADD, hits.size()))) {
                double score = query.storesDistance ? hit.meters() / query.unitMeters : hit.score();
                Bytes name = Bytes.of(hit.name().toArray());
                stored.add(name, score);
                words.add(Bytes.of(Doubles.toBytes(score)));
                words.add(name);
            }
            additions.add(words.toArray(Bytes[]::new));
        }
        // Storing may log that the old value has expired, which must come before the new one.
        stored.endFilling();
        call.effects().logAs(DEL, destination);
        additions.forEach(call.effects()::logAs);
    }
}
