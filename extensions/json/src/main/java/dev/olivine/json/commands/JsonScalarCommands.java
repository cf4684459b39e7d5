package dev.olivine.json.commands;

import static dev.olivine.json.commands.JsonCommands.body;
import static dev.olivine.json.commands.JsonCommands.nextPath;
import static dev.olivine.json.commands.JsonCommands.writing;

import dev.olivine.json.path.JsonMatch;
import dev.olivine.json.path.JsonPath;
import dev.olivine.json.text.JsonLayout;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleType;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;

/** The commands that change numbers, booleans and strings. */
final class JsonScalarCommands {
    private static final int PATH_WORD = 2;

    private final ModuleType<JsonDocument> type;

    JsonScalarCommands(ModuleType<JsonDocument> type) {
        this.type = type;
    }

    List<Command> commands() {
        return List.of(
                arithmetic(
                        "json.numincrby",
                        "Adds to the numbers at a path.",
                        BigInteger::add,
                        Double::sum),
                arithmetic(
                        "json.nummultby",
                        "Multiplies the numbers at a path.",
                        BigInteger::multiply,
                        (a, b) -> a * b),
                // StrictMath gives one result on every machine, as a log and a replica need.
                arithmetic(
                        "json.numpowby",
                        "Raises the numbers at a path to a power.",
                        JsonScalarCommands::power,
                        StrictMath::pow),
                writing("json.toggle key path")
                        .arity(3)
                        .key(KeyUse.READ_AND_UPDATE)
                        .summary("Negates the booleans at a path.")
                        .runs(body(this::toggle)),
                writing("json.strappend key [path] value")
                        .minArity(3)
                        .key(KeyUse.INSERT)
                        .grows()
                        .summary("Appends to the strings at a path.")
                        .runs(body(this::append)));
    }

    private Command arithmetic(
            String name,
            String summary,
            BinaryOperator<BigInteger> exact,
            DoubleBinaryOperator rounded) {
        return writing(name + " key path number")
                .arity(4)
                .key(KeyUse.READ_AND_UPDATE)
                .summary(summary)
                .runs(body(call -> calculate(call, exact, rounded)));
    }

    private void calculate(
            Call call, BinaryOperator<BigInteger> exact, DoubleBinaryOperator rounded) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        Supplier<JsonValue> operand = parsedOnce(edit, call.nextBytes());
        MatchUpdates updates =
                new MatchUpdates(edit, path)
                        .apply(
                                JsonKind::isNumeric,
                                (number, place) ->
                                        result(number, place, operand.get(), exact, rounded));
        Reply reply = call.reply();
        if (reply.version() == 3) {
            updates.replyWithAll(
                    reply, update -> JsonReplyFormat.writeScalar(reply, update.after()));
        } else if (path.isLegacy()) {
            updates.reply(
                    reply,
                    "does not contains a number",
                    update -> reply.bulk(JsonWriter.compact(update.after())));
        } else {
            reply.bulk(
                    JsonReplyFormat.writer(call, JsonLayout.COMPACT)
                            .array(updates.newValues())
                            .text());
        }
        // Redis would round some integers beyond a long's range, and refuse others.
        if (updates.anyMatch(
                update ->
                        isUnsigned(update.before())
                                || isUnsigned(update.after())
                                || isUnsigned(operand.get()))) {
            edit.commitAsSets();
        } else {
            edit.commit(PATH_WORD);
        }
    }

    private void toggle(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = nextPath(call);
        Reply reply = call.reply();
        new MatchUpdates(edit, path)
                .apply(JsonKind.BOOLEAN::equals, (value, place) -> JsonValue.of(!value.asBoolean()))
                .reply(
                        reply,
                        "not a bool",
                        update -> {
                            if (path.isLegacy()) {
                                reply.bulk(JsonWriter.compact(update.after()));
                            } else {
                                reply.flag(update.after().asBoolean());
                            }
                        });
        edit.commit(PATH_WORD);
    }

    private void append(Call call) {
        DocumentEdit edit = new DocumentEdit(call, call.nextKey(), type);
        JsonPath path = call.remaining() > 1 ? nextPath(call) : JsonPath.LEGACY_ROOT;
        Supplier<JsonValue> suffix = parsedOnce(edit, call.nextBytes());
        new MatchUpdates(edit, path)
                .apply(
                        JsonKind.STRING::equals,
                        (string, place) -> joined(edit, string.asBytes(), suffix.get()))
                .reply(
                        call.reply(),
                        "not a string",
                        update -> call.reply().integer(update.after().asBytes().length()));
        edit.commit(PATH_WORD);
    }

    /** Redis judges an operand only if there is a value to apply it to. */
    private static Supplier<JsonValue> parsedOnce(DocumentEdit edit, Bytes text) {
        List<JsonValue> parsed = new ArrayList<>(1);
        return () -> {
            if (parsed.isEmpty()) {
                parsed.add(edit.parse(text));
            }
            return parsed.getFirst();
        };
    }

    private static JsonValue joined(DocumentEdit edit, Bytes head, JsonValue suffix) {
        if (suffix.kind() != JsonKind.STRING) {
            throw JsonCommands.wrongKind(JsonKind.STRING);
        }
        Bytes tail = suffix.asBytes();
        edit.accept(2 * ((long) head.length() + tail.length()));
        byte[] whole = new byte[head.length() + tail.length()];
        head.copyTo(whole, 0);
        tail.copyTo(whole, head.length());
        return JsonValue.of(Bytes.of(whole));
    }

    private static JsonValue result(
            JsonValue number,
            JsonMatch place,
            JsonValue operand,
            BinaryOperator<BigInteger> exact,
            DoubleBinaryOperator rounded) {
        if (!operand.kind().isNumeric()) {
            throw new CommandException("bad input number");
        } else if (number.kind() == JsonKind.INTEGER && operand.kind() == JsonKind.INTEGER) {
            BigInteger result = exact.apply(exactly(number), exactly(operand));
            // As in Redis, only an array's element may grow out of a long's range.
            boolean mayBeUnsigned =
                    isUnsigned(number) || (place.depth() > 0 && place.name() == null);
            if (result.bitLength() < Long.SIZE) {
                return JsonValue.of(result.longValue());
            } else if (mayBeUnsigned && result.signum() > 0 && result.bitLength() == Long.SIZE) {
                return new JsonBuilder().unsigned(result.longValue()).build();
            }
            throw overflow();
        }
        double result = rounded.applyAsDouble(number.asDouble(), operand.asDouble());
        if (!Double.isFinite(result)) {
            throw CommandException.error("result is not a number");
        }
        return JsonValue.of(result);
    }

    private static BigInteger power(BigInteger base, BigInteger exponent) {
        boolean grows = base.abs().compareTo(BigInteger.ONE) > 0;
        if (exponent.signum() < 0 || exponent.bitLength() >= (grows ? Byte.SIZE : Integer.SIZE)) {
            throw overflow();
        }
        return base.pow(exponent.intValue());
    }

    private static BigInteger exactly(JsonValue integer) {
        BigInteger signed = BigInteger.valueOf(integer.asLong());
        return integer.isLong() ? signed : signed.add(BigInteger.ONE.shiftLeft(Long.SIZE));
    }

    private static boolean isUnsigned(JsonValue number) {
        return number.kind() == JsonKind.INTEGER && !number.isLong();
    }

    private static CommandException overflow() {
        return CommandException.error("numeric overflow");
    }
}
