package dev.olivine.server.security.acl;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/**
 * All that one user is at one moment. It never changes, so a check takes no lock.
 *
 * @param passwords SHA-256 hashes, in hexadecimal
 * @param selectors the user's own rules, and then those in parentheses
 */
public record UserRights(
        boolean enabled,
        boolean needsNoPassword,
        boolean sanitizes,
        List<String> passwords,
        List<Selector> selectors) {
    /** A new user's. */
    static UserRights none(boolean allChannels) {
        return new UserRights(false, false, true, List.of(), List.of(new Selector(allChannels)));
    }

    /** The default user's, before any rule. */
    static UserRights all() {
        return new UserRights(true, true, true, List.of(), List.of(Selector.everything()));
    }

    static String hash(Bytes password) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(password.array(), password.offset(), password.length());
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    /** With only this password, or with none if it is empty. */
    UserRights withPassword(Bytes password) {
        boolean none = password.length() == 0;
        return new UserRights(
                enabled, none, sanitizes, none ? List.of() : List.of(hash(password)), selectors);
    }

    boolean allowEverything() {
        return selectors.stream().anyMatch(Selector::allowsEverything);
    }

    /** Whether anybody can have them without a password, and they forbid nothing. */
    boolean areOpenToAll() {
        return enabled && needsNoPassword && allowEverything();
    }

    boolean admits(Bytes password) {
        byte[] given = Bytes.of(hash(password)).toArray();
        boolean right = needsNoPassword;
        for (String known : passwords) {
            right |= MessageDigest.isEqual(given, Bytes.of(known).toArray());
        }
        return enabled && right;
    }

    /** Null if a selector allows the request. */
    @Nullable Denial judge(AccessRequest attempt, int databases) {
        SelectorCheck furthest = null;
        for (int i = 0; i < selectors.size(); i++) {
            SelectorCheck inspection = new SelectorCheck(selectors.get(i), attempt, databases);
            attempt.show(inspection);
            if (inspection.denial() == null) {
                return null;
            } else if (furthest == null || inspection.gotFurtherThan(furthest)) {
                furthest = inspection;
            }
        }
        return furthest == null ? null : furthest.denial();
    }

    public boolean allowsChannel(Bytes name, boolean isPattern) {
        return selectors.stream().anyMatch(selector -> selector.allowsChannel(name, isPattern));
    }

    public List<String> flags() {
        List<String> flags = new ArrayList<>(List.of(enabled ? "on" : "off"));
        if (needsNoPassword) {
            flags.add("nopass");
        }
        flags.add(sanitizes ? "sanitize-payload" : "skip-sanitize-payload");
        return flags;
    }

    /** The rules that make these rights out of a new user's. */
    public String rules() {
        StringJoiner rules = new StringJoiner(" ");
        flags().forEach(rules::add);
        passwords.forEach(hash -> rules.add("#" + hash));
        rules.add(selectors.getFirst().toString());
        selectors.stream().skip(1).forEach(selector -> rules.add("(" + selector + ")"));
        return rules.toString();
    }
}
