package dev.olivine.server.session;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** How many error replies began with each code, such as WRONGTYPE. */
public final class ErrorCounts {
    /** Scripts can make up codes without end. */
    private static final int MAX_CODES = 128;

    private static final int MAX_CODE_LENGTH = 31;
    private static final String OTHERS = "ERRORSTATS_OVERFLOW";

    /** The codes of the server's own errors. Any other is a script's, and may be its data. */
    private static final Set<String> OWN_CODES =
            Set.of(
                    """
                    BUSY BUSYGROUP BUSYKEY CLUSTERDOWN CROSSSLOT DENIED ERR EXECABORT INVALIDOBJ
                    IOERR LOADING MASTERDOWN MISCONF MOVED NOAUTH NOGROUP NOMASTERLINK NOPERM
                    NOPROTO NOREPLICAS NOSCRIPT NOTBUSY OOM READONLY REDIRECT TESTFAILED TRYAGAIN
                    UNBLOCKED UNCERTAIN UNKILLABLE WRONGPASS WRONGTYPE
                    """
                            .split("\\s+"));

    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    public Map<String, Long> byCode() {
        Map<String, Long> sorted = new TreeMap<>();
        counts.forEach((code, count) -> sorted.put(code, count.sum()));
        return sorted;
    }

    /**
     * Returns the counts with every code that a script made up counted as OTHER, for anybody to
     * see.
     */
    public Map<String, Long> byOwnCode() {
        Map<String, Long> sorted = new TreeMap<>();
        counts.forEach(
                (code, count) ->
                        sorted.merge(
                                OWN_CODES.contains(code) ? code : "OTHER", count.sum(), Long::sum));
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
        boolean fits =
                counts.size() < MAX_CODES || counts.containsKey(name) || OWN_CODES.contains(name);
        return counts.computeIfAbsent(fits ? name : OTHERS, _ -> new LongAdder());
    }
}
