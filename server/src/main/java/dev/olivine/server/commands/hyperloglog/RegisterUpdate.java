package dev.olivine.server.commands.hyperloglog;

import dev.olivine.storage.Bytes;

/**
 * What adding one element does to a HyperLogLog. The low bits of the element's hash choose a
 * register, and the position of the lowest set bit among the rest is the rank. A register keeps the
 * highest rank that it has seen.
 */
record RegisterUpdate(int register, int rank) {
    // The format fixes the hash: Austin Appleby's MurmurHash64A, with this seed.
    private static final long SEED = 0xadc83b19L;
    private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;

    static RegisterUpdate of(Bytes element) {
        long hash = hash(element);
        int zeros = Long.numberOfTrailingZeros(hash >>> HyperLogLogHeader.INDEX_BITS);
        return new RegisterUpdate(
                (int) hash & (HyperLogLogHeader.REGISTERS - 1),
                Math.min(zeros + 1, HyperLogLogHeader.MAX_RANK));
    }

    private static long hash(Bytes element) {
        int length = element.length();
        long hash = SEED ^ (length * MULTIPLIER);
        int at = 0;
        for (; length - at >= Long.BYTES; at += Long.BYTES) {
            long word = (long) HyperLogLogHeader.WORDS.get(element.array(), element.offset() + at);
            hash = (hash ^ (fold(word * MULTIPLIER) * MULTIPLIER)) * MULTIPLIER;
        }
        if (at < length) {
            long tail = 0;
            for (int i = length - 1; i >= at; i--) {
                tail = tail << Byte.SIZE | element.at(i);
            }
            hash = (hash ^ tail) * MULTIPLIER;
        }
        return fold(fold(hash) * MULTIPLIER);
    }

    private static long fold(long bits) {
        return bits ^ (bits >>> 47);
    }
}
