package dev.olivine.search.suggest;

import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unknownArgument;
import static dev.olivine.search.schema.StoredForms.readName;
import static dev.olivine.search.schema.StoredForms.readTerminated;
import static dev.olivine.search.schema.StoredForms.writeName;
import static dev.olivine.search.schema.StoredForms.writeTerminated;

import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.suggest.SuggestionSet.Suggestion;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.value.ModuleValue;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Keys that hold suggestions, with their commands and Redis's stored form. */
public final class SuggestionType implements TypeExtension<SuggestionSet> {
    private static final int MAX_TEXT_CHARS = 255;
    private static final int MAX_PREFIX_BYTES = 200;
    private static final int DEFAULT_RESULTS = 5;
    private static final int MAX_RESULTS = 100_000;

    /** TRIM drops what scores so many times less than the best. */
    private static final int TRIM_FACTOR = 10;

    @Override
    public String name() {
        return "trietype0";
    }

    @Override
    public int version() {
        return 1;
    }

    /** Version 0 has no payloads, and version 2 adds a count that suggestions do not use. */
    @Override
    public int latestReadableVersion() {
        return 2;
    }

    @Override
    public long heapBytes(SuggestionSet set) {
        return set.heapBytes();
    }

    @Override
    public SuggestionSet copy(SuggestionSet set) {
        return set.copy();
    }

    @Override
    public void write(SuggestionSet set, ModuleOutput out) {
        out.writeLong(set.all().size());
        for (Suggestion each : set.all()) {
            writeName(each.text(), out);
            out.writeDouble(each.score());
            writeTerminated(each.payload(), out);
        }
    }

    @Override
    public SuggestionSet read(ModuleInput in, int version) {
        SuggestionSet set = new SuggestionSet();
        for (long left = in.readLong(); left != 0; left--) {
            Suggestion read =
                    new Suggestion(
                            readName(in),
                            (float) in.readDouble(),
                            version > 0 ? readTerminated(in) : Bytes.EMPTY);
            if (version > 1) {
                in.readLong();
            }
            if (!isValid(read.text()) || Float.isNaN(read.score())) {
                throw new IllegalArgumentException("a suggestion is not valid");
            }
            in.reserve(read.heapBytes() - read.payload().length());
            set.put(read);
        }
        return set;
    }

    @Override
    public CommandFamily commands() {
        return new CommandFamily(
                "suggestion",
                Command.write("ft.sugadd key string score [INCR] [PAYLOAD payload]")
                        .minArity(4)
                        .key(KeyUse.READ_AND_UPDATE)
                        .grows()
                        .in(AclCategory.SEARCH)
                        .summary("Adds a suggestion, and returns how many the key has.")
                        .runs(this::add),
                Command.read(
                                "ft.sugget key prefix [FUZZY] [MAX count] [WITHSCORES]"
                                        + " [WITHPAYLOADS] [TRIM]")
                        .minArity(3)
                        .key(KeyUse.READ)
                        .in(AclCategory.SEARCH)
                        .summary("Returns the best suggestions for a prefix.")
                        .runs(this::get),
                Command.write("ft.sugdel key string")
                        .arity(3)
                        .key(KeyUse.REMOVE)
                        .neverGrows()
                        .in(AclCategory.SEARCH)
                        .summary("Deletes a suggestion.")
                        .runs(this::delete),
                Command.read("ft.suglen key")
                        .arity(2)
                        .key(KeyUse.READ)
                        .in(AclCategory.SEARCH)
                        .summary("Returns the number of suggestions.")
                        .runs(this::length));
    }

    private static boolean isValid(String text) {
        return !text.isEmpty() && text.length() <= MAX_TEXT_CHARS;
    }

    private void add(Call call) {
        ModuleValue<SuggestionSet> value = call.db().changing().module(call.nextKey(), this);
        String text = nextWord(call);
        float score = (float) SearchArguments.number(call.nextBytes());
        SuggestionSet set = value.get();
        Suggestion old = set == null ? null : set.get(text);
        Bytes payload = Bytes.EMPTY;
        boolean increments = false;
        while (call.hasNext()) {
            if (call.accept("INCR")) {
                increments = true;
            } else if (!call.accept("PAYLOAD")) {
                throw unknownArgument(call);
            } else if (call.hasNext()) {
                payload = Bytes.of(call.nextBytes().toArray());
            } else {
                throw new CommandException(
                        "Invalid payload: Expected an argument, but none provided");
            }
        }
        Suggestion added =
                old == null
                        ? new Suggestion(text, score, payload)
                        : new Suggestion(
                                text,
                                increments ? old.score() + score : score,
                                payload.length() > 0 ? payload : old.payload());
        if (Float.isNaN(added.score())) {
            throw CommandException.error("invalid score");
        } else if (!isValid(text)) {
            throw CommandException.error(
                    "a suggestion must have 1 to " + MAX_TEXT_CHARS + " characters");
        }
        call.memory().require(value.editCost());
        if (set == null) {
            value.set(new SuggestionSet());
        }
        int size = value.edit(edited -> edited.put(added));
        call.reply().integer(size);
    }

    private void delete(Call call) {
        Key key = call.nextKey();
        ModuleValue<SuggestionSet> value = call.db().changing().module(key, this);
        String text = nextWord(call);
        SuggestionSet set = value.get();
        if (set == null || set.get(text) == null) {
            call.reply().integer(0);
            return;
        } else if (set.all().size() == 1) {
            call.db().delete(key);
        } else {
            call.memory().require(value.editCost());
            value.edit(edited -> edited.remove(text));
        }
        call.reply().integer(1);
    }

    private void length(Call call) {
        SuggestionSet set = call.db().reading().module(call.nextKey(), this).get();
        call.reply().integer(set == null ? 0 : set.all().size());
    }

    private void get(Call call) {
        SuggestionSet set = call.db().reading().module(call.nextKey(), this).get();
        Bytes prefix = call.nextBytes();
        if (prefix.length() > MAX_PREFIX_BYTES) {
            throw new CommandException("Invalid query length");
        }
        Set<String> flags = new HashSet<>();
        int most = DEFAULT_RESULTS;
        while (call.hasNext()) {
            String word = nextWord(call);
            String option = word.toUpperCase(Locale.ROOT);
            switch (option) {
                case "MAX" -> most = nextInt(call, "MAX", 1, MAX_RESULTS);
                case "FUZZY", "WITHSCORES", "WITHPAYLOADS", "TRIM", "OPTIMIZE" -> flags.add(option);
                default -> throw refusal("Unrecognized argument: %s", word);
            }
        }
        List<Suggestion> found =
                set == null
                        ? List.of()
                        : set.complete(Utf8.text(prefix), flags.contains("FUZZY") ? 1 : 0, most);
        if (flags.contains("TRIM") && !found.isEmpty() && found.getFirst().score() > 0) {
            float least = found.getFirst().score() / TRIM_FACTOR;
            found = found.stream().filter(each -> each.score() >= least).toList();
        }
        write(found, flags.contains("WITHSCORES"), flags.contains("WITHPAYLOADS"), call.reply());
    }

    private static void write(
            List<Suggestion> found, boolean withScores, boolean withPayloads, Reply reply) {
        reply.array(found.size() * (1 + (withScores ? 1 : 0) + (withPayloads ? 1 : 0)));
        for (Suggestion each : found) {
            reply.bulk(Utf8.bytes(each.text()));
            if (withScores) {
                reply.score(each.score());
            }
            if (withPayloads) {
                reply.bulkOrNil(each.payload().length() == 0 ? null : each.payload());
            }
        }
    }
}
