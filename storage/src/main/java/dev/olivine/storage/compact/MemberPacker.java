package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

import java.util.Arrays;

/**
 * Makes the stored form of one small hash, set or sorted set after another, from members that come
 * in their final order, as those in a file do. It only appends, and reuses its arrays.
 *
 * <p>It refuses a member that would take an edit or a decision: a repeated name, a score that is
 * out of order, or one that nears a limit. The caller then goes on with an ordinary collection, so
 * the result is always what adding the members one by one would give.
 */
public final class MemberPacker {
    private static final int FIRST_MEMBERS = 16;
    private static final int FIRST_BYTES = 256;

    /** With the rows and their spare cells, this much is still within the limit on bytes. */
    private static final int MAX_RECORD_BYTES = CompactValue.MAX_BYTES / 5;

    private static final int MAX_RECORD_BYTES_IF_LONG =
            MemberRecords.MAX_BYTES_WITH_LONG_STRINGS / 5;

    private byte[] records = new byte[FIRST_BYTES];
    private byte[] fingerprints = new byte[FIRST_MEMBERS];

    // These are the offsets of each record's name, which is the last part of the record.
    private int[] nameStarts = new int[FIRST_MEMBERS];
    private int[] nameEnds = new int[FIRST_MEMBERS];

    private long maxMembers;
    private long maxStringBytes;
    private int count;
    private int end;
    private int flags;

    /** Has a bit for each fingerprint so far, so that most names need no search for a repeat. */
    private long seen;

    private double lastScore;

    /** Starts an empty collection. */
    public void begin(CompactLimits.Limit limit) {
        maxMembers = limit.elements();
        maxStringBytes = limit.bytes();
        count = 0;
        end = 0;
        flags = 0;
        seen = 0;
    }

    /** Adds a field that has no deadline to a hash, or returns false. */
    public boolean addField(Element name, Element value) {
        int at = append(name, TaggedValue.sizeOf(value), value);
        if (at >= 0) {
            TaggedValue.write(records, at, value);
        }
        return at >= 0;
    }

    /** Adds a member to a set, or returns false. A set that begins with an integer is refused. */
    public boolean addMember(Element name) {
        return (count > 0 || !name.isInteger()) && append(name, 0, name) >= 0;
    }

    /** Adds a member to a sorted set, or returns false. */
    public boolean addScored(Element name, double score) {
        boolean isLast = count == 0 || score > lastScore || (score == lastScore && follows(name));
        if (!isLast || Double.compare(score, -0.0) == 0) {
            return false;
        }
        int at = append(name, TaggedValue.sizeOfScore(score), name);
        if (at >= 0) {
            TaggedValue.writeScore(records, at, score);
            lastScore = score;
        }
        return at >= 0;
    }

    /**
     * Ends the collection and returns its stored form, which is valid until the next begins. An
     * empty one has no bytes.
     */
    public Bytes finish() {
        int first = count == 0 ? 0 : MemberRecords.firstRecordAt(count, flags);
        makeRoom(first + end);
        System.arraycopy(records, 0, records, first, end);
        MemberRecords.putHeaderAndRows(records, count, flags, fingerprints, nameEnds);
        return new Bytes(records, 0, first + end);
    }

    /** As {@link #finish}, for reading the members again. */
    public CompactMembers finishAs(ValueType type) {
        CompactMembers members =
                switch (type) {
                    case HASH -> new CompactHash();
                    case SORTED_SET -> new CompactSortedSet();
                    default -> new CompactSet();
                };
        members.open(finish());
        return members;
    }

    /** Writes a record but for its value, and returns that value's offset, or -1 to refuse it. */
    private int append(Element name, int valueSize, Element value) {
        boolean isLong = name.isLongerThan(maxStringBytes) || value.isLongerThan(maxStringBytes);
        int newFlags = isLong ? flags | MemberRecords.HAS_LONG_STRINGS : flags;
        int nameSize = MemberRecords.sizeOfName(name);
        long size = (long) valueSize + nameSize;
        boolean hasLong = (newFlags & MemberRecords.HAS_LONG_STRINGS) != 0;
        if (count >= maxMembers
                || end + size > (hasLong ? MAX_RECORD_BYTES_IF_LONG : MAX_RECORD_BYTES)) {
            return -1;
        }
        int valueAt = end;
        int nameAt = valueAt + valueSize;
        makeRoom(nameAt + nameSize);
        MemberRecords.putName(records, nameAt, name, nameSize);
        byte fingerprint = (byte) MemberRecords.fingerprint(name);
        if ((seen & (1L << fingerprint)) != 0 && isRepeat(fingerprint, nameAt, nameAt + nameSize)) {
            return -1;
        }
        seen |= 1L << fingerprint;
        flags =
                size > MemberRecords.MAX_SHORT_RECORD
                        ? newFlags | MemberRecords.HAS_LONG_RECORDS
                        : newFlags;
        end = nameAt + nameSize;
        fingerprints[count] = fingerprint;
        nameStarts[count] = nameAt;
        nameEnds[count++] = end;
        return valueAt;
    }

    private boolean isRepeat(byte fingerprint, int from, int to) {
        for (int i = 0; i < count; i++) {
            if (fingerprints[i] == fingerprint
                    && Arrays.equals(records, nameStarts[i], nameEnds[i], records, from, to)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether a name comes after the latest. It is false if either is an integer. */
    private boolean follows(Element name) {
        int last = count - 1;
        return (fingerprints[last] & MemberRecords.INTEGER_NAME) == 0
                && !name.isInteger()
                && name.bytes().compareTo(Bytes.of(records).slice(nameStarts[last], end)) > 0;
    }

    /** Makes room for so many bytes, and for one more member. */
    private void makeRoom(int bytes) {
        if (bytes > records.length || count == fingerprints.length) {
            grow(bytes);
        }
    }

    private void grow(int bytes) {
        records = Arrays.copyOf(records, Math.max(2 * bytes, records.length));
        int members = Math.max(2 * count, fingerprints.length);
        fingerprints = Arrays.copyOf(fingerprints, members);
        nameStarts = Arrays.copyOf(nameStarts, members);
        nameEnds = Arrays.copyOf(nameEnds, members);
    }
}
