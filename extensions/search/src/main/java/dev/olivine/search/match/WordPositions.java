package dev.olivine.search.match;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** Compares where words are in a document. Each array is in ascending order. */
final class WordPositions {
    static final int[] NONE = {};

    private WordPositions() {}

    static int[] merge(int[] first, int[] second, QueryBudget budget) {
        if (first.length == 0 || second.length == 0) {
            return first.length == 0 ? second : first;
        }
        budget.step((long) first.length + second.length);
        int[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        Arrays.sort(both);
        return both;
    }

    /**
     * Returns whether there is one position of each word with at most {@code slop} others among
     * them.
     */
    static boolean areWithin(List<int[]> words, int slop, boolean inOrder, QueryBudget budget) {
        return words.size() < 2
                || (inOrder
                        ? areWithinInOrder(words, slop, budget)
                        : areWithinInAnyOrder(words, slop, budget));
    }

    /**
     * Returns what TFIDF and BM25 divide by: the root of the squared distances of neighbouring
     * words.
     */
    static int spread(List<int[]> words) {
        double squares = 0;
        for (int i = 1; i < words.size(); i++) {
            double distance = leastSpan(words.subList(i - 1, i + 1), steps -> {});
            squares += distance * distance;
        }
        return Math.max((int) Math.sqrt(squares), 1);
    }

    private static boolean areWithinInAnyOrder(List<int[]> words, int slop, QueryBudget budget) {
        return leastSpan(words, budget::step) - (words.size() - 1) <= slop;
    }

    private static boolean areWithinInOrder(List<int[]> words, int slop, QueryBudget budget) {
        int[] next = new int[words.size()];
        for (int first : words.getFirst()) {
            budget.step(next.length);
            int last = first;
            for (int word = 1; word < next.length; word++) {
                int[] positions = words.get(word);
                while (next[word] < positions.length && positions[next[word]] <= last) {
                    next[word]++;
                }
                if (next[word] == positions.length) {
                    return false;
                }
                last = positions[next[word]];
            }
            if (last - first - (next.length - 1) <= slop) {
                return true;
            }
        }
        return false;
    }

    /** Slides a window along, by always moving on from its lowest position. */
    private static int leastSpan(List<int[]> words, LongConsumer work) {
        int[] next = new int[words.size()];
        int least = Integer.MAX_VALUE;
        while (true) {
            work.accept(next.length);
            int lowestWord = 0;
            int lowest = Integer.MAX_VALUE;
            int highest = 0;
            for (int word = 0; word < next.length; word++) {
                int position = words.get(word)[next[word]];
                highest = Math.max(highest, position);
                if (position < lowest) {
                    lowest = position;
                    lowestWord = word;
                }
            }
            least = Math.min(least, highest - lowest);
            if (++next[lowestWord] == words.get(lowestWord).length) {
                return least;
            }
        }
    }
}
