package dev.olivine.server.commands.debug;

import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.protocol.Doubles;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/**
 * Computes the digests of DEBUG DIGEST and DIGEST-VALUE, as Valkey and Redis do, so that servers of
 * different kinds can be compared.
 *
 * <p>A digest is 20 bytes, at first zero. Bytes are <em>added</em> by an XOR with their SHA-1,
 * which is for parts whose order does not matter. They are <em>mixed</em> in by adding them and
 * then hashing the digest itself. A deadline counts, but not its time. As in Valkey, the deadlines
 * of fields, and consumer groups, do not count.
 */
final class DataDigest {
    private static final int DIGEST_BYTES = 20;
    private static final Bytes HAS_DEADLINE = Bytes.of("!!expire!!");

    private final MessageDigest sha1 = newSha1();
    private final Function<Entry, List<Bytes>> stringChunks;
    private final DumpPayload.Memory memory;

    /** Takes what reads a string, wherever it is, and the memory for a module's value. */
    DataDigest(Function<Entry, List<Bytes>> stringChunks, DumpPayload.Memory memory) {
        this.stringChunks = stringChunks;
        this.memory = memory;
    }

    static byte[] empty() {
        return new byte[DIGEST_BYTES];
    }

    static String hex(byte[] digest) {
        return HexFormat.of().formatHex(digest);
    }

    /** Takes in the database with a number, which on a cluster's node has several parts. */
    void addDatabase(byte[] digest, int number, List<Database> parts) {
        if (parts.stream().anyMatch(part -> part.size() > 0)) {
            mix(digest, bigEndian(number));
            for (Database part : parts) {
                part.search().scan(0, Long.MAX_VALUE, KeyRange.ALL, entry -> addKey(digest, entry));
            }
        }
    }

    /** Takes in a key's type and value, and whether it has a deadline. */
    void mixValue(byte[] digest, Entry entry) {
        mix(digest, bigEndian(peerTypeCode(entry.type())));
        switch (entry.type()) {
            case STRING -> {
                stringChunks.apply(entry).forEach(this::feed);
                addFed(digest);
                rehash(digest);
            }
            case LIST -> {
                ListValue list = (ListValue) entry.collection();
                for (ListCursor each = list.cursor(0, list.size(), false); each.next(); ) {
                    mix(digest, each.element().bytes());
                }
            }
            case SET, SORTED_SET, HASH -> {
                MemberCollection members = (MemberCollection) entry.collection();
                for (MemberCursor each = members.cursor(); each.next(); ) {
                    addMember(digest, entry.type(), each);
                }
            }
            case STREAM ->
                    mixEntries(digest, entry.stream().range(StreamId.MIN, StreamId.MAX, false));
            case MODULE -> add(digest, DumpPayload.of(entry, RdbDialect.COMMON, memory));
        }
        if (entry.expires()) {
            add(digest, HAS_DEADLINE);
        }
    }

    private void addKey(byte[] digest, Entry entry) {
        byte[] ofKey = empty();
        mix(ofKey, entry.key());
        mixValue(ofKey, entry);
        add(digest, Bytes.of(ofKey));
    }

    private void addMember(byte[] digest, ValueType type, MemberCursor member) {
        if (type == ValueType.SET) {
            add(digest, member.name().bytes());
            return;
        }
        byte[] ofMember = empty();
        mix(ofMember, member.name().bytes());
        mix(
                ofMember,
                type == ValueType.HASH
                        ? member.value().bytes()
                        : Bytes.of(Doubles.toShortestBytes(member.score())));
        add(digest, Bytes.of(ofMember));
    }

    private void mixEntries(byte[] digest, StreamCursor entries) {
        while (entries.next()) {
            mix(digest, Bytes.of(entries.id().toString().replace('-', '.')));
            for (Bytes nameOrValue : entries.fields()) {
                mix(digest, nameOrValue);
            }
        }
    }

    private void mix(byte[] digest, Bytes bytes) {
        add(digest, bytes);
        rehash(digest);
    }

    private void add(byte[] digest, Bytes bytes) {
        feed(bytes);
        addFed(digest);
    }

    private void feed(Bytes bytes) {
        sha1.update(bytes.array(), bytes.offset(), bytes.length());
    }

    private void addFed(byte[] digest) {
        byte[] hash = sha1.digest();
        for (int i = 0; i < DIGEST_BYTES; i++) {
            digest[i] ^= hash[i];
        }
    }

    private void rehash(byte[] digest) {
        System.arraycopy(sha1.digest(digest), 0, digest, 0, DIGEST_BYTES);
    }

    private static int peerTypeCode(ValueType type) {
        return switch (type) {
            case STRING -> 0;
            case LIST -> 1;
            case SET -> 2;
            case SORTED_SET -> 3;
            case HASH -> 4;
            case MODULE -> 5;
            case STREAM -> 6;
        };
    }

    private static Bytes bigEndian(int number) {
        return Bytes.of(ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
    }

    private static MessageDigest newSha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }
}
