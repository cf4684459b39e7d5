package dev.olivine.persistence.loading;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.Snapshot;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListCursor;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;
import dev.olivine.storage.value.StreamValue;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a keyspace holds at some time, reduced so that two can be compared. Keys and fields that
 * have expired by then do not count, and neither does what a log and a dump of the same data may
 * differ in: the order of members, encodings, and the times at which a stream's consumers were
 * seen.
 *
 * @param digest a sum of hashes, one for each element and its place
 */
record DataSummary(long keys, int libraries, boolean hasAuxiliary, long digest) {
    static DataSummary of(Snapshot snapshot, long nowMillis) {
        Digest digest = new Digest(nowMillis);
        snapshot.libraries().forEach(digest::add);
        snapshot.auxiliary().forEach(value -> digest.addModule(value::writeTo));
        long keys = 0;
        for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
            for (Entry entry : page.entries()) {
                if ((!entry.expires() || entry.deadline() > nowMillis)
                        && digest.addKey(page.database(), entry)) {
                    keys++;
                }
            }
        }
        return new DataSummary(
                keys, snapshot.libraries().size(), !snapshot.auxiliary().isEmpty(), digest.sum);
    }

    boolean isEmpty() {
        return keys == 0 && libraries == 0 && !hasAuxiliary;
    }

    @Override
    public String toString() {
        String text =
                keys
                        + (keys == 1 ? " key" : " keys")
                        + (hasAuxiliary ? " with an extension's definitions" : "");
        return libraries == 0
                ? text
                : text
                        + " and "
                        + libraries
                        + (libraries == 1 ? " function library" : " function libraries");
    }

    private static final class Digest {
        private final MessageDigest sha256;
        private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);
        private final long nowMillis;
        private long keyHash;
        private long sum;
        private long elements;

        Digest(long nowMillis) {
            this.nowMillis = nowMillis;
            try {
                sha256 = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new AssertionError("every JDK has SHA-256", e);
            }
        }

        /**
         * Returns whether any of the key is left, which is not so if all its fields have expired.
         */
        boolean addKey(int database, Entry entry) {
            long before = elements;
            keyHash =
                    hash(
                            0,
                            List.of(entry.key()),
                            database,
                            entry.deadline(),
                            entry.typeName().hashCode());
            if (entry.isString()) {
                add(entry.value());
            } else if (entry.type() == ValueType.STREAM) {
                addStream(entry.stream());
            } else if (entry.type() == ValueType.MODULE) {
                addModule(entry.module()::writeTo);
            } else {
                switch (entry.collection()) {
                    case ListValue list -> addList(list);
                    case SetValue set -> forEach(set, member -> add(member.name()));
                    case SortedSetValue set ->
                            forEach(
                                    set,
                                    member ->
                                            add(
                                                    member.name(),
                                                    Double.doubleToLongBits(member.score() + 0.0)));
                    case HashValue hash -> forEach(hash, this::addField);
                }
            }
            return elements > before;
        }

        private void addModule(Consumer<ModuleOutput> fields) {
            add(Bytes.EMPTY); // A value with no fields is still a key.
            fields.accept(
                    new ModuleOutput() {
                        private long index;

                        @Override
                        public void writeLong(long value) {
                            add(Bytes.EMPTY, index++, value);
                        }

                        @Override
                        public void writeFloat(float value) {
                            writeDouble(value);
                        }

                        @Override
                        public void writeDouble(double value) {
                            writeLong(Double.doubleToLongBits(value));
                        }

                        @Override
                        public void writeBytes(Bytes value) {
                            add(value, index++);
                        }
                    });
        }

        private void addList(ListValue list) {
            long index = 0;
            for (ListCursor all = list.cursor(0, list.size(), false); all.next(); ) {
                add(all.element().bytes(), index++);
            }
        }

        private static void forEach(MemberCollection members, Consumer<Member> action) {
            for (MemberCursor all = members.cursor(); all.next(); ) {
                action.accept(all.member());
            }
        }

        private void addField(Member field) {
            if (!field.expires() || field.deadline() > nowMillis) {
                add(List.of(field.name(), field.value()), field.deadline());
            }
        }

        private void addStream(StreamValue stream) {
            add(List.of(), stream.lastId());
            for (StreamCursor entries = stream.range(StreamId.MIN, StreamId.MAX, false);
                    entries.next(); ) {
                add(entries.fields(), entries.id());
            }
            for (ConsumerGroup group : stream.groups()) {
                add(List.of(group.name()), group.lastDelivered());
                for (Iterator<PendingEntry> all = group.pending(StreamId.MIN, StreamId.MAX);
                        all.hasNext(); ) {
                    PendingEntry pending = all.next();
                    add(List.of(group.name(), group.ownerOf(pending)), pending.id());
                }
            }
        }

        void add(Bytes text, long... numbers) {
            add(List.of(text), numbers);
        }

        private void add(List<Bytes> texts, StreamId id) {
            add(texts, id.millis(), id.sequence());
        }

        private void add(List<Bytes> texts, long... numbers) {
            sum += hash(keyHash, texts, numbers);
            elements++;
        }

        private long hash(long seed, List<Bytes> texts, long... numbers) {
            update(seed);
            for (Bytes text : texts) {
                update(text.length());
                sha256.update(text.array(), text.offset(), text.length());
            }
            for (long value : numbers) {
                update(value);
            }
            return ByteBuffer.wrap(sha256.digest()).getLong();
        }

        private void update(long value) {
            sha256.update(number.putLong(0, value).array());
        }
    }
}
