package dev.olivine.server.session;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** How many error replies began with each code, such as WRONGTYPE. */
public final class ErrorCounts {
    /** Scripts can make up codes without end. */
    private static final int MAX_CODES = 128;

    private static final int MAX_CODE_LENGTH = 31;
    private static final String OTHERS = "ERRORSTATS_OVERFLOW";

    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    public Map<String, Long> byCode() {
        Map<String, Long> sorted = new TreeMap<>();
        counts.forEach((code, count) -> sorted.put(code, count.sum()));
        return sorted;
    }

    void add(String error) {
        int space = error.indexOf(' ');
        String code = space < 1 || space > MAX_CODE_LENGTH ? "ERR" : error.substring(0, space);
        LongAdder count = counts.get(code);
        (count == null ? admit(code) : count).increment();
    }

    synchronized void clear() {
        counts.clear();
    }

    private synchronized LongAdder admit(String code) {
        // A code becomes the name of a field of INFO.
        String name = code.replaceAll("[^!-~]|[#:]", "_");
        boolean fits = counts.size() < MAX_CODES || counts.containsKey(name);
        return counts.computeIfAbsent(fits ? name : OTHERS, _ -> new LongAdder());
    }
}
