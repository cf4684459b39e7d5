package dev.olivine.search.vector.graph;

import dev.olivine.storage.table.ArraySizes;

import java.util.Arrays;

/**
 * The directed links of one layer. Each is recorded at both ends, so that a removal finds all that
 * lead to its node. A list is the number of its nodes, and then those.
 *
 * <p>An upper layer has few of the nodes, so each layer numbers its own records. The first int of a
 * free record names the next free one.
 */
final class GraphLayer {
    private static final int NONE = -1;
    private static final int[] NO_SOURCES = {0};

    private final int maxDegree;
    private final RecordPages targets;
    private int[] recordOfNode = {};

    /** These are by record. Each has an array of its own, since its length has no limit. */
    private int[][] sources = {};

    private int firstFree = NONE;
    private int size;
    private long sourceBytes;

    GraphLayer(int maxDegree) {
        this.maxDegree = maxDegree;
        this.targets = new RecordPages(1 + maxDegree);
    }

    int maxDegree() {
        return maxDegree;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean contains(int node) {
        return node < recordOfNode.length && recordOfNode[node] != NONE;
    }

    /** Returns the lowest node. The layer must not be empty. */
    int firstNode() {
        int node = 0;
        while (!contains(node)) {
            node++;
        }
        return node;
    }

    int degree(int node) {
        return page(node)[offset(node)];
    }

    /** Puts the nodes to which a node leads at the start of an array, and returns their number. */
    int readTargets(int node, int[] into) {
        int degree = degree(node);
        System.arraycopy(page(node), offset(node) + 1, into, 0, degree);
        return degree;
    }

    /** Reads from a node's links so that they are soon in the cache. The result means nothing. */
    int prefetch(int node) {
        int[] page = page(node);
        int offset = offset(node);
        return page[offset] + page[offset + maxDegree / 2];
    }

    int[] copyOfTargets(int node) {
        int[] copy = new int[degree(node)];
        readTargets(node, copy);
        return copy;
    }

    int[] copyOfSources(int node) {
        int[] list = sources[recordOfNode[node]];
        return Arrays.copyOfRange(list, 1, 1 + list[0]);
    }

    boolean hasSource(int node) {
        return sources[recordOfNode[node]][0] > 0;
    }

    boolean isLinked(int from, int to) {
        return indexOf(page(from), offset(from), to) > offset(from);
    }

    void add(int node) {
        if (node >= recordOfNode.length) {
            int old = recordOfNode.length;
            recordOfNode = Arrays.copyOf(recordOfNode, node + node / 2 + 8);
            Arrays.fill(recordOfNode, old, recordOfNode.length, NONE);
        }
        int record = firstFree == NONE ? size : firstFree;
        recordOfNode[node] = record;
        if (record == firstFree) {
            firstFree = page(node)[offset(node)];
        } else if (record == sources.length) {
            sources = Arrays.copyOf(sources, record + record / 2 + 8);
        }
        targets.reserve(record);
        page(node)[offset(node)] = 0;
        sources[record] = new int[8];
        sourceBytes += bytesOf(sources[record]);
        size++;
    }

    /** Removes a node with every link from and to it. */
    void remove(int node) {
        for (int target : copyOfTargets(node)) {
            unlink(node, target);
        }
        for (int source : copyOfSources(node)) {
            removeFrom(page(source), offset(source), node);
        }
        int record = recordOfNode[node];
        sourceBytes -= bytesOf(sources[record]);
        sources[record] = NO_SOURCES;
        page(node)[offset(node)] = firstFree;
        firstFree = record;
        recordOfNode[node] = NONE;
        size--;
    }

    /** Adds a link that does not exist yet, from a node that has room for it. */
    void link(int from, int to) {
        append(page(from), offset(from), to);
        int[] list = sources[recordOfNode[to]];
        if (list[0] + 1 == list.length) {
            sourceBytes -= bytesOf(list);
            list = Arrays.copyOf(list, list.length + Math.max(8, list.length / 4));
            sourceBytes += bytesOf(list);
            sources[recordOfNode[to]] = list;
        }
        append(list, 0, from);
    }

    void unlink(int from, int to) {
        removeFrom(page(from), offset(from), to);
        removeFrom(sources[recordOfNode[to]], 0, from);
    }

    long memoryBytes() {
        return targets.memoryBytes()
                + bytesOf(recordOfNode)
                + ArraySizes.heapBytesOfCopy(4L * sources.length)
                + sourceBytes;
    }

    private int[] page(int node) {
        return targets.page(recordOfNode[node]);
    }

    private int offset(int node) {
        return targets.offset(recordOfNode[node]);
    }

    /** Returns {@code start} if the list that starts there lacks the node. */
    private static int indexOf(int[] array, int start, int node) {
        int at = start + array[start];
        while (at > start && array[at] != node) {
            at--;
        }
        return at;
    }

    private static void append(int[] array, int start, int node) {
        array[start]++;
        array[start + array[start]] = node;
    }

    private static void removeFrom(int[] array, int start, int node) {
        array[indexOf(array, start, node)] = array[start + array[start]];
        array[start]--;
    }

    private static long bytesOf(int[] array) {
        return ArraySizes.heapBytesOfCopy(4L * array.length);
    }
}
