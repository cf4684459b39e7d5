package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.protocol.Doubles;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

import java.io.IOException;

/** Reads lists, sets, sorted sets and hashes, an element at a time. */
final class CollectionReader {
    // The kinds of a list's nodes.
    private static final int ONE_ELEMENT = 1;
    private static final int PACKED = 2;

    // What stands for the length of a score that has no digits.
    private static final int NOT_A_NUMBER = 253;
    private static final int INFINITY = 254;
    private static final int MINUS_INFINITY = 255;

    private interface ReadStep {
        void run(ElementSink elements) throws IOException;
    }

    private final RdbInput in;
    private final boolean valkey;
    private final Element name = new Element();
    private final Element value = new Element();
    private final Element noValue = new Element();

    CollectionReader(RdbInput in, boolean valkey) {
        this.in = in;
        this.valkey = valkey;
    }

    /** Returns false if the code is not a collection's. */
    boolean read(int code, ValueSink sink) throws IOException {
        switch (code) {
            case RdbFormat.LIST -> elements(sink.collection(ValueType.LIST));
            case RdbFormat.LIST_ZIPLIST ->
                    elements(new ZiplistReader(in), sink.collection(ValueType.LIST));
            case RdbFormat.LIST_OF_ZIPLISTS ->
                    counted(sink, ValueType.LIST, list -> elements(new ZiplistReader(in), list));
            case RdbFormat.LIST_OF_LISTPACKS -> counted(sink, ValueType.LIST, this::node);
            case RdbFormat.SET -> elements(sink.collection(ValueType.SET));
            case RdbFormat.SET_INTSET ->
                    elements(new IntsetReader(in), sink.collection(ValueType.SET));
            case RdbFormat.SET_LISTPACK ->
                    elements(new ListpackReader(in), sink.collection(ValueType.SET));
            case RdbFormat.SORTED_SET -> scores(sink.collection(ValueType.SORTED_SET), false);
            case RdbFormat.SORTED_SET_TEXT_SCORES ->
                    scores(sink.collection(ValueType.SORTED_SET), true);
            case RdbFormat.SORTED_SET_ZIPLIST -> scores(new ZiplistReader(in), sink);
            case RdbFormat.SORTED_SET_LISTPACK -> scores(new ListpackReader(in), sink);
            case RdbFormat.HASH -> fields(sink.collection(ValueType.HASH));
            case RdbFormat.HASH_ZIPMAP -> fields(new ZipmapReader(in), sink, false);
            case RdbFormat.HASH_ZIPLIST -> fields(new ZiplistReader(in), sink, false);
            case RdbFormat.HASH_LISTPACK -> fields(new ListpackReader(in), sink, false);
            case RdbFormat.HASH_WITH_DEADLINES ->
                    counted(
                            sink,
                            ValueType.HASH,
                            valkey ? this::valkeyField : hash -> redisField(hash, 1));
            case RdbFormat.TIMED_HASH -> {
                long earliest = in.littleEndian(8);
                counted(sink, ValueType.HASH, hash -> redisField(hash, earliest));
            }
            case RdbFormat.TIMED_HASH_LISTPACK_PRERELEASE ->
                    fields(new ListpackReader(in), sink, true);
            case RdbFormat.TIMED_HASH_LISTPACK -> {
                in.littleEndian(8); // The earliest deadline.
                fields(new ListpackReader(in), sink, true);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void counted(ValueSink sink, ValueType type, ReadStep each) throws IOException {
        ElementSink elements = sink.collection(type);
        for (long left = in.length(); left != 0; left--) {
            each.run(elements);
        }
    }

    private void elements(ElementSink sink) throws IOException {
        for (long left = in.length(); left != 0; left--) {
            element(sink);
        }
    }

    private void element(ElementSink sink) throws IOException {
        in.string(name);
        sink.add(name, noValue, 0, NO_DEADLINE);
    }

    private void elements(PackedElementReader container, ElementSink sink) throws IOException {
        while (container.hasNext()) {
            container.next(name);
            sink.add(name, noValue, 0, NO_DEADLINE);
        }
    }

    private void node(ElementSink list) throws IOException {
        long kind = in.length();
        if (kind == ONE_ELEMENT) {
            element(list);
        } else if (kind == PACKED) {
            elements(new ListpackReader(in), list);
        } else {
            throw in.unreadable("a list has a node of the unknown kind " + kind);
        }
    }

    private void scores(ElementSink set, boolean asText) throws IOException {
        for (long left = in.length(); left != 0; left--) {
            in.string(name);
            scored(set, asText ? textScore() : binaryScore());
        }
    }

    private void scores(PackedElementReader container, ValueSink sink) throws IOException {
        ElementSink set = sink.collection(ValueType.SORTED_SET);
        while (container.hasNext()) {
            container.next(name);
            container.next(value);
            scored(set, value.hasBytes() ? score(value.bytes()) : (double) value.integer());
        }
    }

    private void scored(ElementSink set, double score) throws IOException {
        if (Double.isNaN(score)) {
            throw in.unreadable("a score is not a number");
        }
        set.add(name, noValue, score, NO_DEADLINE);
    }

    private double binaryScore() throws IOException {
        return Double.longBitsToDouble(in.littleEndian(8));
    }

    private double textScore() throws IOException {
        int length = in.unsignedByte();
        return switch (length) {
            case NOT_A_NUMBER -> Double.NaN;
            case INFINITY -> Double.POSITIVE_INFINITY;
            case MINUS_INFINITY -> Double.NEGATIVE_INFINITY;
            default -> score(in.bytes(length));
        };
    }

    private static double score(Bytes text) {
        try {
            return Doubles.parseBound(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    private void fields(ElementSink hash) throws IOException {
        for (long left = in.length(); left != 0; left--) {
            readField();
            addField(hash, NO_DEADLINE);
        }
    }

    private void fields(PackedElementReader container, ValueSink sink, boolean timed)
            throws IOException {
        ElementSink hash = sink.collection(ValueType.HASH);
        while (container.hasNext()) {
            container.next(name);
            container.next(value);
            long deadline = timed ? container.nextInteger() : 0;
            addField(hash, deadline == 0 ? NO_DEADLINE : deadline);
        }
    }

    private void valkeyField(ElementSink hash) throws IOException {
        readField();
        addField(hash, in.littleEndian(8));
    }

    /** Redis counts a field's deadline from 1, which stands for the earliest, and 0 for none. */
    private void redisField(ElementSink hash, long earliest) throws IOException {
        long ordinal = in.length();
        readField();
        addField(hash, ordinal == 0 ? NO_DEADLINE : earliest + ordinal - 1);
    }

    private void readField() throws IOException {
        in.string(name);
        in.string(value);
    }

    private void addField(ElementSink hash, long deadline) throws IOException {
        if (deadline < NO_DEADLINE) {
            throw in.unreadable("a field's deadline is out of range");
        }
        hash.add(name, value, 0, deadline);
    }
}
