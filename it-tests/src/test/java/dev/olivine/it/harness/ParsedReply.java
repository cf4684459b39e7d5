package dev.olivine.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One RESP2 or RESP3 reply. Two replies are equal only if their bytes were.
 *
 * @param type the first byte on the wire
 * @param text the payload of a scalar, one char to a byte; the announced length of an aggregate
 * @param items the elements of an aggregate, with a map's keys and values in turns
 */
public record ParsedReply(char type, String text, List<ParsedReply> items, boolean isNull) {
    static ParsedReply read(InputStream in) throws IOException {
        String line = readLine(in);
        char type = line.charAt(0);
        String rest = line.substring(1);
        if (type == '_' || line.equals("$-1") || line.equals("*-1")) {
            return new ParsedReply(type, rest, List.of(), true);
        }
        return switch (type) {
            case '+', '-', ':', ',', '#', '(' -> new ParsedReply(type, rest, List.of(), false);
            case '$', '=' -> new ParsedReply(type, readBulk(in, length(rest)), List.of(), false);
            case '*', '~', '>' -> new ParsedReply(type, rest, readItems(in, length(rest)), false);
            case '%' -> new ParsedReply(type, rest, readItems(in, 2 * length(rest)), false);
            default -> throw new AssertionError("Not the start of a reply: " + line);
        };
    }

    public boolean isError() {
        return type == '-';
    }

    public long number() {
        return Long.parseLong(text);
    }

    public ParsedReply item(int index) {
        return items.get(index);
    }

    public List<String> texts() {
        return items.stream().map(ParsedReply::text).toList();
    }

    /** Reads a map, or the flat array that stands for one in RESP2. */
    public Map<String, ParsedReply> fields() {
        Map<String, ParsedReply> fields = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i += 2) {
            fields.put(item(i).text(), item(i + 1));
        }
        return fields;
    }

    /**
     * The notation of transcripts: a bulk string in quotes, an array in brackets, another aggregate
     * in brackets after its type, and all else as its line on the wire.
     */
    @Override
    public String toString() {
        if (isNull) {
            return type + text;
        }
        String elements =
                items.stream().map(ParsedReply::toString).collect(joining(", ", "[", "]"));
        return switch (type) {
            case '$' -> '"' + text + '"';
            case '*' -> elements;
            case '%', '~', '>' -> type + elements;
            default -> type + text;
        };
    }

    private static int length(String digits) {
        int length = Integer.parseInt(digits);
        if (!Integer.toString(length).equals(digits)) {
            throw new AssertionError("Not a canonical length: " + digits);
        }
        return length;
    }

    private static List<ParsedReply> readItems(InputStream in, int count) throws IOException {
        List<ParsedReply> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.add(read(in));
        }
        return items;
    }

    private static String readBulk(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (!readLine(in).isEmpty()) {
            throw new AssertionError("A bulk string ran past its length of " + length);
        }
        return new String(bytes, ISO_8859_1);
    }

    private static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        int next = readByte(in);
        while (next != '\r' && next != '\n') {
            line.append((char) next);
            next = readByte(in);
        }
        if (next != '\r' || readByte(in) != '\n') {
            throw new AssertionError("A bare CR or LF follows: " + line);
        }
        return line.toString();
    }

    private static int readByte(InputStream in) throws IOException {
        int next = in.read();
        if (next < 0) {
            throw new EOFException("The server closed the connection");
        }
        return next;
    }
}
