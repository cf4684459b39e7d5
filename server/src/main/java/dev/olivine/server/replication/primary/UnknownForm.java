package dev.olivine.server.replication.primary;

import dev.olivine.persistence.rdb.RdbDialect;

import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A command, or a form of one, that some replicas would reject.
 *
 * <p>Olivine logs its own writes in forms that both peers take, wherever there is one. But as a
 * replica it passes on its primary's stream as it came, and that may hold any of these.
 *
 * @param command the name, in lower case
 * @param description what the log calls it
 * @param firstWord the first word that may show the form, where the name is word 0
 * @param showsIt tests that word and each later one
 * @param endsSearch says that no later word can show it. So users' data is not taken for an option.
 */
record UnknownForm(
        String command,
        String description,
        int firstWord,
        Predicate<ScannedWord> showsIt,
        Predicate<ScannedWord> endsSearch) {
    private static final Predicate<ScannedWord> AT_FIELD_COUNT = word -> word.follows("fields");

    /** The first byte of a payload that holds the value of a module type. */
    private static final int MODULE_PAYLOAD = 7;

    /** Returns what Redis 8 has, and no Valkey. */
    static List<UnknownForm> onlyOfRedis() {
        return Stream.of(
                        commands("delex increx xackdel xcfgset xdelex xidmprecord xnack"),
                        options("set", "ifne ifdeq ifdne", 3, _ -> false),
                        options("bitop", "diff diff1 andor one", 1, _ -> true),
                        options(
                                "xadd",
                                "keepref delref acked idmp idmpauto",
                                2,
                                UnknownForm::isNewId),
                        options("xtrim", "keepref delref acked", 2, _ -> false),
                        List.of(
                                countingInputs("zunionstore"),
                                countingInputs("zinterstore"),
                                optionsAfterFields("hsetex", 2),
                                optionsAfterFields("hpexpireat", 1)),
                        payloads("Redis", RdbDialect::isOnlyOfRedis))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns what Valkey 9 has, and Redis lacks. */
    static List<UnknownForm> onlyOfValkey() {
        return Stream.of(
                        commands("delifeq"),
                        List.of(withoutFieldsKeyword("hgetdel"), withoutFieldsKeyword("hpersist")),
                        options("geosearchstore", "bypolygon", 3, _ -> false),
                        payloads("Valkey", RdbDialect::isOnlyOfValkey))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns what Valkey 9 and Redis 8 have, and an older Valkey may lack. */
    static List<UnknownForm> newInValkey9() {
        return Stream.of(
                        commands("hexpire hexpireat hpexpire hpexpireat hpersist"),
                        commands("hgetdel hgetex hsetex msetex"),
                        options("set", "ifeq", 3, _ -> false))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the write commands of extensions, and the ways to restore a value of one. */
    static List<UnknownForm> ofModules(List<String> writeCommands) {
        Predicate<ScannedWord> isModuleValue = word -> word.payloadType() == MODULE_PAYLOAD;
        return Stream.concat(
                        writeCommands.stream().flatMap(name -> commands(name).stream()),
                        words("restore restore-asking")
                                .map(
                                        name ->
                                                new UnknownForm(
                                                        name,
                                                        upper(name) + " of a module's value",
                                                        3,
                                                        isModuleValue,
                                                        _ -> true)))
                .toList();
    }

    private static List<UnknownForm> commands(String names) {
        return words(names)
                .map(name -> new UnknownForm(name, upper(name), 0, _ -> true, _ -> true))
                .toList();
    }

    private static List<UnknownForm> options(
            String command, String names, int firstWord, Predicate<ScannedWord> endsSearch) {
        return words(names)
                .map(
                        name ->
                                new UnknownForm(
                                        command,
                                        upper(command + " " + name),
                                        firstWord,
                                        word -> word.is(name),
                                        endsSearch))
                .toList();
    }

    private static UnknownForm countingInputs(String command) {
        return new UnknownForm(
                command,
                upper(command) + " AGGREGATE COUNT",
                4,
                word -> word.is("count") && word.follows("aggregate"),
                _ -> false);
    }

    private static UnknownForm optionsAfterFields(String command, int wordsPerField) {
        return new UnknownForm(
                command,
                upper(command) + " with options after its fields",
                3,
                AT_FIELD_COUNT.and(
                        count -> count.wordsAfter() > wordsPerField * count.leadingNumber()),
                AT_FIELD_COUNT);
    }

    /** Valkey takes any word in the place of FIELDS, and passes it on. */
    private static UnknownForm withoutFieldsKeyword(String command) {
        return new UnknownForm(
                command,
                upper(command) + " without FIELDS",
                2,
                word -> !word.is("fields"),
                _ -> true);
    }

    private static List<UnknownForm> payloads(String product, IntPredicate isUnreadable) {
        String form = " with a payload in " + product + "'s own format";
        Predicate<ScannedWord> shows = word -> isUnreadable.test(word.payloadVersion());
        return List.of(
                new UnknownForm("restore", "RESTORE" + form, 3, shows, _ -> true),
                new UnknownForm("restore-asking", "RESTORE-ASKING" + form, 3, shows, _ -> true),
                new UnknownForm(
                        "function",
                        "FUNCTION RESTORE" + form,
                        2,
                        shows.and(word -> word.follows("restore")),
                        _ -> true));
    }

    /**
     * XADD's options end at the entry's ID, which is the first number that is no option's value.
     */
    private static boolean isNewId(ScannedWord word) {
        return word.endsInDigit()
                && !(word.follows("maxlen")
                        || word.follows("minid")
                        || word.follows("limit")
                        || word.follows("=")
                        || word.follows("~"));
    }

    private static Stream<String> words(String text) {
        return Stream.of(text.split(" ", -1));
    }

    private static String upper(String text) {
        return text.toUpperCase(Locale.ROOT);
    }
}
