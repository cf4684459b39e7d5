package dev.olivine.it.generator;

import java.util.List;

/** Places are spread out, for Valkey's order of equal distances under COUNT is arbitrary. */
public final class GeoGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = random.oneOf("geo:1", "geo:1", "geo:2");
        return switch (random.below(12)) {
            case 0, 1, 2 ->
                    random.command(
                            "GEOADD",
                            key,
                            random.repeat(0, random.below(3), () -> random.oneOf("NX", "XX", "CH")),
                            random.repeat(1, random.below(9) == 0 ? 200 : 9, () -> place(random)));
            case 3 ->
                    random.command(
                            random.oneOf("GEOPOS", "GEOHASH"),
                            random.oneOf(key, Rankings.key(random)),
                            random.repeat(0, 4, () -> member(random)));
            case 4 ->
                    random.command(
                            "GEODIST",
                            random.oneOf(key, key, Rankings.key(random)),
                            random.repeat(2, 2, () -> member(random)),
                            random.repeat(0, 1, () -> unit(random)));
            case 5, 6 ->
                    random.command(
                            random.oneOf("GEORADIUS", "GEORADIUS_RO"),
                            key,
                            point(random),
                            radiusAndOptions(random));
            case 7 ->
                    random.command(
                            random.oneOf("GEORADIUSBYMEMBER", "GEORADIUSBYMEMBER_RO"),
                            key,
                            member(random),
                            radiusAndOptions(random));
            case 8 ->
                    random.command(
                            "GEOSEARCHSTORE",
                            destination(random),
                            key,
                            region(random),
                            options(random));
            default -> random.command("GEOSEARCH", key, region(random), options(random));
        };
    }

    private static List<String> radiusAndOptions(RandomArguments random) {
        List<?> store = random.below(5) == 0 ? List.of("STORE", destination(random)) : List.of();
        return Step.of(size(random), unit(random), options(random), store).words();
    }

    private static String destination(RandomArguments random) {
        return random.oneOf("geo:2", "store", random.key());
    }

    private static List<String> region(RandomArguments random) {
        Step origin =
                random.below(2) == 0
                        ? Step.of("FROMMEMBER", member(random))
                        : Step.of("FROMLONLAT", point(random));
        int corners = 2 + random.below(6);
        Step polygon =
                Step.of("BYPOLYGON", corners, random.repeat(corners, corners, () -> near(random)));
        Step circle = Step.of("BYRADIUS", size(random), unit(random));
        Step box = Step.of("BYBOX", size(random), size(random), unit(random));
        return switch (random.below(7)) {
            case 0, 1 -> Step.of(origin.words(), circle.words()).words();
            case 2, 3 -> Step.of(box.words(), origin.words()).words();
            case 4, 5 -> polygon.words();
            default ->
                    random.repeat(
                            1, 3, () -> random.pick(List.of(origin, polygon, circle, box)).words());
        };
    }

    private static List<String> options(RandomArguments random) {
        return random.repeat(
                0,
                3,
                () ->
                        switch (random.below(6)) {
                            case 0 -> List.of("COUNT", random.below(12));
                            case 1 -> List.of("COUNT", 1 + random.below(5), "ANY");
                            case 2, 3 -> random.oneOf("ASC", "DESC");
                            default -> random.oneOf("WITHDIST", "WITHCOORD", "WITHHASH");
                        });
    }

    private static List<String> place(RandomArguments random) {
        return Step.of(point(random), member(random)).words();
    }

    private static String member(RandomArguments random) {
        return random.below(2) == 0 ? Rankings.member(random) : "m" + random.below(300);
    }

    private static List<?> point(RandomArguments random) {
        return switch (random.below(4)) {
            case 0 -> List.of(spread(random, 180), spread(random, 85.05));
            case 1 ->
                    List.of(
                            random.pick(List.of(-179, 179)) + spread(random, 1),
                            random.pick(List.of(-83, 0, 70)) + spread(random, 2));
            default -> near(random);
        };
    }

    private static List<?> near(RandomArguments random) {
        double degrees = random.pick(List.of(0.1, 3.0, 30.0));
        return List.of(11 + spread(random, degrees), 42 + spread(random, degrees));
    }

    private static double spread(RandomArguments random, double degrees) {
        return degrees * (random.below(2_000_000_000) / 1e9 - 1);
    }

    private static long size(RandomArguments random) {
        return (long) random.below(100) << random.below(14);
    }

    private static String unit(RandomArguments random) {
        return random.oneOf("m", "km", "KM", "ft", "mi");
    }
}
