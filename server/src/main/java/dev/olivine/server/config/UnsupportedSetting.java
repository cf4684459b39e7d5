package dev.olivine.server.config;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A setting for a feature of Valkey or Redis that Olivine lacks. Turning it on is an error, because
 * whoever does so depends on the feature. Compare {@link IgnoredSettings}.
 *
 * @param names the setting's name, then its aliases
 * @param limitation what Olivine cannot do, as the rest of a sentence that begins "Olivine"
 * @param offValues the values that turn the feature off, and so are accepted
 * @param fileOnly whether it is a repeatable directive that CONFIG does not know, such as {@code
 *     loadmodule}
 */
public record UnsupportedSetting(
        List<String> names, String limitation, List<String> offValues, boolean fileOnly) {
    private static final List<UnsupportedSetting> ALL =
            List.of(
                    setting("rdma-port", "has no RDMA", "0"),
                    setting("socket-mark-id", "cannot mark sockets for a firewall", "0"),
                    setting(
                            "locale-collate",
                            "compares text by its bytes",
                            "",
                            "c",
                            "posix",
                            "c.utf-8",
                            "c.utf8"),
                    setting("hash-seed", "cannot make SCAN's cursors valid on another server", ""),
                    setting("aof-disable-auto-gc", "deletes the log's files after a rewrite", "no"),
                    setting("client-default-resp", "starts every connection in RESP2", "2"),
                    directive("loadmodule", "cannot load modules"),
                    directive("sentinel", "is not a sentinel"),
                    setting(
                            "replica-ignore-maxmemory slave-ignore-maxmemory",
                            "leaves eviction to a replica's primary",
                            "yes"),
                    setting("import-mode", "cannot suspend expiry", "no"),
                    setting(
                            "aof-timestamp-enabled",
                            "keeps times in its log that only olivine restore reads",
                            "no"));

    private static final Map<String, UnsupportedSetting> BY_NAME =
            ALL.stream()
                    .flatMap(
                            feature -> feature.names.stream().map(name -> Map.entry(name, feature)))
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    static List<UnsupportedSetting> all() {
        return ALL;
    }

    public static Stream<String> allNames() {
        return ALL.stream().flatMap(feature -> feature.names.stream());
    }

    public static @Nullable UnsupportedSetting find(String name) {
        return BY_NAME.get(name);
    }

    public boolean isOff(String value) {
        return offValues.contains(value.toLowerCase(Locale.ROOT));
    }

    public String reason() {
        return "Olivine " + limitation;
    }

    public String remedy() {
        return fileOnly ? "remove it" : "remove it or set it to \"" + offValues.getFirst() + "\"";
    }

    private static UnsupportedSetting setting(
            String names, String limitation, String... offValues) {
        return new UnsupportedSetting(
                List.of(names.split(" ", -1)), limitation, List.of(offValues), false);
    }

    private static UnsupportedSetting directive(
            String name, String limitation, String... offValues) {
        return new UnsupportedSetting(List.of(name), limitation, List.of(offValues), true);
    }
}
