package dev.olivine.server.commands.geo;

import static dev.olivine.server.commands.sortedsets.ZsetMemberCommands.nextScore;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** The arguments of GEOSEARCH, GEORADIUS and their variants. */
final class GeoQuery {
    enum Order {
        NONE,
        NEAREST_FIRST,
        FARTHEST_FIRST
    }

    private enum SearchOrigin {
        MEMBER,
        POSITION
    }

    private enum ShapeKind {
        CIRCLE,
        BOX,
        POLYGON
    }

    /** The most bytes of a name that an error quotes. As in Valkey, a NUL also ends the quote. */
    private static final int MAX_QUOTED_BYTES = 1024;

    /** Estimated heap bytes for each vertex of a polygon. */
    private static final int CORNER_BYTES = 40;

    final SortedSetValue places;
    double unitMeters = 1;
    Order order = Order.NONE;
    long count = Long.MAX_VALUE;
    boolean any;
    boolean withDistance;
    boolean withScore;
    boolean withPoint;
    @Nullable Key destination;
    boolean storesDistance;

    private final Call call;
    private boolean counted;
    private @Nullable SearchOrigin origin;
    private GeoPoint center = new GeoPoint(0, 0);
    private @Nullable ShapeKind shapeKind;
    private @Nullable Function<GeoPoint, GeoShape> shapeAround;

    /** Reads the source key. */
    private GeoQuery(Call call) {
        this.call = call;
        places = call.db().reading().sortedSet(call.nextKey());
    }

    /** Parses GEORADIUS, GEORADIUSBYMEMBER or their read-only forms. */
    static GeoQuery ofRadius(Call call, boolean byMember, boolean mayStore) {
        GeoQuery query = new GeoQuery(call);
        if (byMember) {
            query.readMember();
        } else {
            query.center = GeoPoint.next(call);
        }
        if (byMember && query.places.isEmpty()) {
            // Valkey and Redis do not validate the radius and unit if the key is missing.
            call.seek(call.position() + 2);
        } else {
            query.readCircle();
        }
        while (call.hasNext()) {
            if (!query.acceptOption() && !(mayStore && query.acceptDestination())) {
                throw CommandException.syntax();
            }
        }
        query.refuseDetailsIn("STORE option in GEORADIUS");
        return query.finished();
    }

    /** Reads GEOSEARCH, or GEOSEARCHSTORE after its destination. */
    static GeoQuery ofSearch(Call call, @Nullable Key destination) {
        GeoQuery query = new GeoQuery(call);
        query.destination = destination;
        while (call.hasNext()) {
            if (destination != null && call.accept("STOREDIST")) {
                query.storesDistance = true;
            } else if (!query.acceptOption() && !query.acceptOrigin() && !query.acceptShape()) {
                throw CommandException.syntax();
            }
        }
        query.refuseDetailsIn("GEOSEARCHSTORE");
        if (query.origin == null && query.shapeKind != ShapeKind.POLYGON) {
            throw query.lacks("FROMMEMBER or FROMLONLAT");
        } else if (query.shapeKind == null) {
            throw query.lacks("BYRADIUS, BYBOX and BYPOLYGON");
        }
        return query.finished();
    }

    /** Returns the region to search. It may be called only if {@link #places} is not empty. */
    GeoShape shape() {
        return Objects.requireNonNull(shapeAround).apply(center);
    }

    int details() {
        return (withDistance ? 1 : 0) + (withScore ? 1 : 0) + (withPoint ? 1 : 0);
    }

    private boolean acceptOption() {
        int before = call.position();
        if (call.accept("ASC")) {
            order = Order.NEAREST_FIRST;
        } else if (call.accept("DESC")) {
            order = Order.FARTHEST_FIRST;
        } else if (accept("COUNT", 1)) {
            count = call.nextLong();
            counted = true;
            if (count <= 0) {
                throw CommandException.error("COUNT must be > 0");
            }
        }
        any |= call.accept("ANY");
        withDistance |= call.accept("WITHDIST");
        withScore |= call.accept("WITHHASH");
        withPoint |= call.accept("WITHCOORD");
        return call.position() != before;
    }

    private boolean acceptDestination() {
        storesDistance = accept("STOREDIST", 1);
        if (!storesDistance && !accept("STORE", 1)) {
            return false;
        }
        destination = call.nextKey();
        return true;
    }

    private boolean acceptOrigin() {
        if (shapeKind == ShapeKind.POLYGON) {
            return false;
        } else if (origin != SearchOrigin.POSITION && accept("FROMMEMBER", 1)) {
            origin = SearchOrigin.MEMBER;
            readMember();
            return true;
        } else if (origin != SearchOrigin.MEMBER && accept("FROMLONLAT", 2)) {
            origin = SearchOrigin.POSITION;
            center = GeoPoint.next(call);
            return true;
        }
        return false;
    }

    private boolean acceptShape() {
        if (acceptShape(ShapeKind.CIRCLE, "BYRADIUS", 2)) {
            readCircle();
        } else if (acceptShape(ShapeKind.BOX, "BYBOX", 3)) {
            readBox();
        } else if (origin == null && acceptShape(ShapeKind.POLYGON, "BYPOLYGON", 2)) {
            readPolygon();
        } else {
            return false;
        }
        return true;
    }

    /**
     * Consumes a shape keyword. The same kind of shape may be repeated, but kinds cannot be mixed.
     */
    private boolean acceptShape(ShapeKind kind, String keyword, int arguments) {
        boolean found = (shapeKind == null || shapeKind == kind) && accept(keyword, arguments);
        shapeKind = found ? kind : shapeKind;
        return found;
    }

    private boolean accept(String keyword, int arguments) {
        return call.remaining() > arguments && call.accept(keyword);
    }

    private void readMember() {
        Bytes name = call.nextBytes();
        Member member = places.get(name);
        if (member != null) {
            center = GeoPoint.ofScore(member.score());
        } else if (!places.isEmpty()) {
            String start = name.slice(0, Math.min(name.length(), MAX_QUOTED_BYTES)).toString();
            String quoted = start.split("\0", 2)[0];
            throw CommandException.error("member " + quoted + " does not exist");
        }
    }

    private void readCircle() {
        double radius = nextScore(call, "need numeric radius");
        if (radius < 0) {
            throw CommandException.error("radius cannot be negative");
        }
        unitMeters = GeoNumbers.nextUnit(call);
        shapeAround = middle -> new GeoShape.Circle(middle, radius * unitMeters);
    }

    private void readBox() {
        double width = nextScore(call, "need numeric width");
        double height = nextScore(call, "need numeric height");
        if (width < 0 || height < 0) {
            throw CommandException.error("height or width cannot be negative");
        }
        unitMeters = GeoNumbers.nextUnit(call);
        shapeAround =
                middle -> new GeoShape.Box(middle, width * unitMeters / 2, height * unitMeters / 2);
    }

    private void readPolygon() {
        String invalid = "invalid number of vertices";
        long size = call.nextLong(invalid);
        if (size != (int) size) {
            throw CommandException.error(invalid);
        } else if (size < 3 || size > call.remaining() / 2) {
            throw CommandException.error("GEOSEARCH BYPOLYGON must have at least 3 vertices");
        }
        call.memory().spend(size * CORNER_BYTES);
        List<GeoPoint> corners = new ArrayList<>((int) size);
        while (corners.size() < size) {
            corners.add(GeoPoint.next(call));
        }
        shapeAround = _ -> GeoShape.Polygon.of(corners);
    }

    private void refuseDetailsIn(String store) {
        if (destination != null && details() > 0) {
            throw CommandException.error(
                    store + " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
        }
    }

    private CommandException lacks(String options) {
        String command = call.request().text(0, MAX_QUOTED_BYTES);
        return CommandException.error(
                "exactly one of " + options + " can be specified for " + command);
    }

    private GeoQuery finished() {
        if (any && !counted) {
            throw CommandException.error("the ANY argument requires COUNT argument");
        } else if (counted && !any && order == Order.NONE) {
            order = Order.NEAREST_FIRST;
        }
        return this;
    }
}
