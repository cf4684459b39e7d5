package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;

import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Which words of a request are keys: from {@link #first}, every {@link #step}, up to an end. */
public sealed interface KeySpec {
    /** As a {@link Range}'s count: every key up to the request's end. */
    int ALL = 0;

    /** The same, but the last word is no key. */
    int ALL_BUT_LAST = -1;

    KeyUse use();

    int first();

    /** As {@link #first()}, unless only the request can say. */
    default int first(Request request) {
        return first();
    }

    int step();

    /** The index after the last key, or -1 if the request does not say. */
    int end(Request request);

    /** A fixed number of keys, {@link #ALL} or {@link #ALL_BUT_LAST}. */
    record Range(KeyUse use, int first, int count, int step) implements KeySpec {
        @Override
        public int end(Request request) {
            return count <= ALL ? request.count() + count : first + count * step;
        }
    }

    /** Adjacent keys whose place has to be searched for in each request. */
    sealed interface Searched extends KeySpec {
        /** Returns what gives the index of the first key, or else 0. */
        ToIntFunction<Request> finder();

        @Override
        default int first(Request request) {
            return finder().applyAsInt(request);
        }

        @Override
        default int step() {
            return 1;
        }
    }

    /**
     * One key or none, whose index or else 0 a function finds.
     *
     * @param keyword what clients are told that the key follows, at {@code first} or later. If it
     *     is empty they are told that the key's place is "unknown".
     */
    record Found(KeyUse use, String keyword, int first, ToIntFunction<Request> finder)
            implements KeySpec {
        public Found(KeyUse use, ToIntFunction<Request> finder) {
            this(use, "", 0, finder);
        }

        @Override
        public int first(Request request) {
            return finder.applyAsInt(request);
        }

        @Override
        public int step() {
            return 1;
        }

        @Override
        public int end(Request request) {
            int index = first(request);
            return index == 0 ? 0 : index + 1;
        }
    }

    /**
     * The first half of the words after a keyword.
     *
     * @param first the lowest index that the keyword can have
     */
    record FirstHalf(KeyUse use, String keyword, int first, ToIntFunction<Request> finder)
            implements Searched {
        @Override
        public int end(Request request) {
            int index = first(request);
            return index == 0 ? -1 : index + (request.count() - index) / 2;
        }
    }

    /** A range that some requests leave out. */
    record Unless(Range range, Predicate<Request> isLeftOut) implements KeySpec {
        @Override
        public KeyUse use() {
            return range.use();
        }

        @Override
        public int first() {
            return range.first();
        }

        @Override
        public int step() {
            return range.step();
        }

        @Override
        public int end(Request request) {
            return isLeftOut.test(request) ? first() : range.end(request);
        }
    }

    /**
     * Every word after a keyword.
     *
     * @param first where clients are told to look for the keyword; if negative, backwards from the
     *     end
     */
    record Rest(KeyUse use, String keyword, int first, ToIntFunction<Request> finder)
            implements Searched {
        @Override
        public int end(Request request) {
            return first(request) == 0 ? 0 : request.count();
        }
    }

    /** As many keys as the word before the first one says. */
    record Counted(KeyUse use, int first, int step) implements KeySpec {
        @Override
        public int end(Request request) {
            try {
                long count =
                        Integers.parse(
                                request.data(),
                                request.offset(first - 1),
                                request.length(first - 1));
                return count > 0 && count <= Math.ceilDiv(request.count() - first, step)
                        ? first + ((int) count - 1) * step + 1
                        : -1;
            } catch (NumberFormatException e) {
                return -1;
            }
        }
    }
}
