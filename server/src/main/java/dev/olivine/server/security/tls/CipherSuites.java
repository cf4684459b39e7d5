package dev.olivine.server.security.tls;

import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Chooses among the cipher suites that the JDK enables, by lists in OpenSSL's notation. */
final class CipherSuites {
    /**
     * Maps a pattern for the name of an OpenSSL group to a pattern that finds its suites by their
     * standard names.
     */
    private static final Map<String, String> GROUPS =
            Map.ofEntries(
                    Map.entry("DEFAULT|ALL|HIGH", "_WITH_"),
                    Map.entry("k?(ECDHE|EECDH)|ECDH", "_ECDHE_"),
                    Map.entry("k?(DHE|EDH)|DH", "_DHE_"),
                    Map.entry("k?RSA", "TLS_RSA_"),
                    Map.entry("aRSA", "RSA_WITH"),
                    Map.entry("a?ECDSA", "_ECDSA_"),
                    Map.entry("a?DSS", "_DSS_"),
                    Map.entry("AES", "_AES_"),
                    Map.entry("AES128", "_AES_128_"),
                    Map.entry("AES256", "_AES_256_"),
                    Map.entry("AESGCM", "_GCM_"),
                    Map.entry("CHACHA20", "_CHACHA20_"),
                    Map.entry("CBC", "_CBC_"),
                    Map.entry("SHA1?", "_SHA$"),
                    Map.entry("SHA256", "_CBC_SHA256"),
                    Map.entry("SHA384", "_CBC_SHA384"),
                    Map.entry("TLSv1\\.2", "_SHA\\d+$"));

    /**
     * Matches the OpenSSL groups of which the JDK enables no suite, and the names of single suites,
     * which contain a dash.
     */
    private static final String ABSENT =
            "MEDIUM|LOW|EXP(ORT)?|[ae]?NULL|ADH|AECDH|3?DES|RC[24]|MD5|IDEA|SEED|k?(PSK|SRP)"
                    + "|(CAMELLIA|ARIA)\\d*|AESCCM8?|SSLv2|[\\w]+-[\\w-]+";

    private CipherSuites() {}

    /**
     * Returns the enabled TLS 1.3 suites that a list of standard names selects. An empty list
     * selects all.
     */
    static List<String> forTls13(String list, List<String> enabled) {
        List<String> all = enabled.stream().filter(suite -> !isTls12(suite)).toList();
        return list.isEmpty() ? all : terms(list).stream().filter(all::contains).toList();
    }

    /**
     * Returns the enabled TLS 1.2 suites that an OpenSSL cipher list selects. An empty list selects
     * all.
     */
    static List<String> forTls12(String list, List<String> enabled)
            throws GeneralSecurityException {
        List<String> all = enabled.stream().filter(CipherSuites::isTls12).toList();
        Set<String> chosen = new LinkedHashSet<>(list.isEmpty() ? all : List.of());
        List<String> banned = new ArrayList<>();
        for (String term : terms(list)) {
            if (term.equals("@STRENGTH")) {
                moveToEnd(chosen, all.stream().filter(suite -> suite.contains("_128_")).toList());
                continue;
            }
            List<String> found = all.stream().filter(matcher(term)).toList();
            switch (term.charAt(0)) {
                case '!' -> banned.addAll(found);
                case '-' -> found.forEach(chosen::remove);
                case '+' -> moveToEnd(chosen, found);
                default -> chosen.addAll(found);
            }
        }
        banned.forEach(chosen::remove);
        return List.copyOf(chosen);
    }

    private static void moveToEnd(Set<String> chosen, List<String> moved) {
        for (String suite : List.copyOf(chosen)) {
            if (moved.contains(suite)) {
                chosen.remove(suite);
                chosen.add(suite);
            }
        }
    }

    private static Predicate<String> matcher(String term) throws GeneralSecurityException {
        Predicate<String> matcher = _ -> true;
        for (String word : term.replaceFirst("^[!+-]", "").split("\\+", -1)) {
            matcher = matcher.and(group(word));
        }
        return matcher;
    }

    private static Predicate<String> group(String word) throws GeneralSecurityException {
        for (Map.Entry<String, String> group : GROUPS.entrySet()) {
            if (word.matches(group.getKey())) {
                return Pattern.compile(group.getValue()).asPredicate();
            }
        }
        if (!word.matches(ABSENT)) {
            throw new GeneralSecurityException(
                    "'" + word + "' is not understood; list the suites by name");
        }
        return suite -> opensslName(suite).equals(word);
    }

    private static String opensslName(String suite) {
        return suite.replaceFirst("^TLS_(RSA_)?", "")
                .replaceAll("WITH_|CBC_", "")
                .replace("AES_", "AES")
                .replace("POLY1305_SHA256", "POLY1305")
                .replace('_', '-');
    }

    private static boolean isTls12(String suite) {
        return suite.contains("_WITH_");
    }

    private static List<String> terms(String list) {
        return Arrays.stream(list.split("[:, ]", -1)).filter(term -> !term.isEmpty()).toList();
    }
}
