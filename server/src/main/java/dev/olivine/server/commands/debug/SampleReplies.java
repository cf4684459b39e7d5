package dev.olivine.server.commands.debug;

import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;

import java.util.List;
import java.util.Locale;

/**
 * The subcommands of DEBUG that give a reply of a chosen type, with which clients test their
 * parsers. The values are the peers', since those tests compare them.
 */
public final class SampleReplies {
    private static final String BIG_NUMBER = "1234567999999999999999999999999999999";
    private static final int ELEMENTS = 3;

    private SampleReplies() {}

    public static List<DebugSubcommand> subcommands() {
        return List.of(
                new DebugSubcommand(
                        "PROTOCOL type",
                        1,
                        1,
                        ShardUse.NONE,
                        "Returns an example of a type of RESP3.",
                        SampleReplies::protocol),
                new DebugSubcommand(
                        "ERROR text",
                        1,
                        1,
                        ShardUse.NONE,
                        "Returns the text as an error.",
                        call -> call.reply().error(call.nextText())));
    }

    private static void protocol(Call call) {
        Reply reply = call.reply();
        switch (call.nextText().toLowerCase(Locale.ROOT)) {
            case "string" -> reply.bulk("Hello World");
            case "integer" -> reply.integer(12345);
            case "double" -> reply.score(3141 / 1000.0);
            case "bignum" -> bigNumber(reply);
            case "null" -> reply.nil();
            case "array" -> {
                reply.array(ELEMENTS);
                elements(reply);
            }
            case "set" -> {
                reply.set(ELEMENTS);
                elements(reply);
            }
            case "map" -> map(reply);
            case "attrib" -> attribute(reply);
            case "push" -> push(reply);
            case "verbatim" -> reply.verbatim("This is a verbatim\nstring");
            case "true" -> bool(reply, true);
            case "false" -> bool(reply, false);
            default ->
                    throw CommandException.error(
                            "Wrong protocol type name. Please use one of the following:"
                                    + " string|integer|double|bignum|null|array|set|map|attrib"
                                    + "|push|verbatim|true|false");
        }
    }

    private static void elements(Reply reply) {
        for (int i = 0; i < ELEMENTS; i++) {
            reply.integer(i);
        }
    }

    private static void map(Reply reply) {
        reply.map(ELEMENTS);
        for (int i = 0; i < ELEMENTS; i++) {
            reply.integer(i);
            bool(reply, i == 1);
        }
    }

    private static void bigNumber(Reply reply) {
        if (reply.version() == 2) {
            reply.bulk(BIG_NUMBER);
        } else {
            line(reply, "(" + BIG_NUMBER);
        }
    }

    private static void bool(Reply reply, boolean value) {
        if (reply.version() == 2) {
            reply.flag(value);
        } else {
            line(reply, value ? "#t" : "#f");
        }
    }

    private static void attribute(Reply reply) {
        if (reply.version() > 2) {
            line(reply, "|1");
            reply.bulk("key-popularity");
            reply.array(2);
            reply.field("key:123", 90);
        }
        reply.bulk("Some real reply following the attribute");
    }

    private static void push(Reply reply) {
        if (reply.version() == 2) {
            throw CommandException.error("RESP2 is not supported by this command");
        }
        // Despite its text, the peers send the reply first.
        reply.bulk("Some real reply following the push reply");
        reply.push(2);
        reply.field("server-cpu-usage", 42);
    }

    /** Writes a line of a type that no other command uses, and so {@link Reply} lacks. */
    private static void line(Reply reply, String line) {
        reply.text(line + "\r\n");
    }
}
