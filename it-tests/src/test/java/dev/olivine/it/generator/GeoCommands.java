package dev.olivine.it.generator;

import java.util.List;

/** Places are spread out, for Valkey's order of equal distances under COUNT is arbitrary. */
public final class GeoCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = dice.oneOf("geo:1", "geo:1", "geo:2");
        return switch (dice.below(12)) {
            case 0, 1, 2 ->
                    dice.command(
                            "GEOADD",
                            key,
                            dice.repeat(0, dice.below(3), () -> dice.oneOf("NX", "XX", "CH")),
                            dice.repeat(1, dice.below(9) == 0 ? 200 : 9, () -> place(dice)));
            case 3 ->
                    dice.command(
                            dice.oneOf("GEOPOS", "GEOHASH"),
                            dice.oneOf(key, Rankings.key(dice)),
                            dice.repeat(0, 4, () -> member(dice)));
            case 4 ->
                    dice.command(
                            "GEODIST",
                            dice.oneOf(key, key, Rankings.key(dice)),
                            dice.repeat(2, 2, () -> member(dice)),
                            dice.repeat(0, 1, () -> unit(dice)));
            case 5, 6 ->
                    dice.command(
                            dice.oneOf("GEORADIUS", "GEORADIUS_RO"),
                            key,
                            point(dice),
                            radiusAndOptions(dice));
            case 7 ->
                    dice.command(
                            dice.oneOf("GEORADIUSBYMEMBER", "GEORADIUSBYMEMBER_RO"),
                            key,
                            member(dice),
                            radiusAndOptions(dice));
            case 8 ->
                    dice.command(
                            "GEOSEARCHSTORE", destination(dice), key, region(dice), options(dice));
            default -> dice.command("GEOSEARCH", key, region(dice), options(dice));
        };
    }

    private static List<String> radiusAndOptions(Dice dice) {
        List<?> store = dice.below(5) == 0 ? List.of("STORE", destination(dice)) : List.of();
        return Step.of(size(dice), unit(dice), options(dice), store).words();
    }

    private static String destination(Dice dice) {
        return dice.oneOf("geo:2", "store", dice.key());
    }

    private static List<String> region(Dice dice) {
        Step origin =
                dice.below(2) == 0
                        ? Step.of("FROMMEMBER", member(dice))
                        : Step.of("FROMLONLAT", point(dice));
        int corners = 2 + dice.below(6);
        Step polygon =
                Step.of("BYPOLYGON", corners, dice.repeat(corners, corners, () -> near(dice)));
        Step circle = Step.of("BYRADIUS", size(dice), unit(dice));
        Step box = Step.of("BYBOX", size(dice), size(dice), unit(dice));
        return switch (dice.below(7)) {
            case 0, 1 -> Step.of(origin.words(), circle.words()).words();
            case 2, 3 -> Step.of(box.words(), origin.words()).words();
            case 4, 5 -> polygon.words();
            default ->
                    dice.repeat(
                            1, 3, () -> dice.pick(List.of(origin, polygon, circle, box)).words());
        };
    }

    private static List<String> options(Dice dice) {
        return dice.repeat(
                0,
                3,
                () ->
                        switch (dice.below(6)) {
                            case 0 -> List.of("COUNT", dice.below(12));
                            case 1 -> List.of("COUNT", 1 + dice.below(5), "ANY");
                            case 2, 3 -> dice.oneOf("ASC", "DESC");
                            default -> dice.oneOf("WITHDIST", "WITHCOORD", "WITHHASH");
                        });
    }

    private static List<String> place(Dice dice) {
        return Step.of(point(dice), member(dice)).words();
    }

    private static String member(Dice dice) {
        return dice.below(2) == 0 ? Rankings.member(dice) : "m" + dice.below(300);
    }

    private static List<?> point(Dice dice) {
        return switch (dice.below(4)) {
            case 0 -> List.of(spread(dice, 180), spread(dice, 85.05));
            case 1 ->
                    List.of(
                            dice.pick(List.of(-179, 179)) + spread(dice, 1),
                            dice.pick(List.of(-83, 0, 70)) + spread(dice, 2));
            default -> near(dice);
        };
    }

    private static List<?> near(Dice dice) {
        double degrees = dice.pick(List.of(0.1, 3.0, 30.0));
        return List.of(11 + spread(dice, degrees), 42 + spread(dice, degrees));
    }

    private static double spread(Dice dice, double degrees) {
        return degrees * (dice.below(2_000_000_000) / 1e9 - 1);
    }

    private static long size(Dice dice) {
        return (long) dice.below(100) << dice.below(14);
    }

    private static String unit(Dice dice) {
        return dice.oneOf("m", "km", "KM", "ft", "mi");
    }
}
