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
 * A user's flags, passwords and selectors. It is immutable, so a permission check takes no lock.
 *
 * @param passwords SHA-256 hashes, in hexadecimal
 * @param selectors the root selector, and then those that were given in parentheses
 */
public record UserRights(
        boolean enabled,
        boolean needsNoPassword,
        boolean sanitizes,
        List<String> passwords,
        List<Selector> selectors) {
    /** Returns the rights of a new user, who is disabled and may run nothing. */
    static UserRights none(boolean allChannels) {
        return new UserRights(false, false, true, List.of(), List.of(new Selector(allChannels)));
    }

    /** Returns the rights of the default user before any rule is applied. */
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

    /** Returns a copy with only this password, or with {@code nopass} if it is empty. */
    UserRights withPassword(Bytes password) {
        boolean none = password.length() == 0;
        return new UserRights(
                enabled, none, sanitizes, none ? List.of() : List.of(hash(password)), selectors);
    }

    boolean allowEverything() {
        return selectors.stream().anyMatch(Selector::allowsEverything);
    }

    /** Whether the user is enabled, needs no password and may do everything. */
    boolean areOpenToAll() {
        return enabled && needsNoPassword && allowEverything();
    }

    boolean acceptsPassword(Bytes password) {
        byte[] given = Bytes.of(hash(password)).toArray();
        boolean matches = needsNoPassword;
        for (String known : passwords) {
            matches |= MessageDigest.isEqual(given, Bytes.of(known).toArray());
        }
        return enabled && matches;
    }

    /** Returns why the request is denied, or null if any selector allows it. */
    @Nullable Denial findDenial(AccessRequest request, int databases) {
        SelectorCheck furthest = null;
        for (int i = 0; i < selectors.size(); i++) {
            SelectorCheck check = new SelectorCheck(selectors.get(i), request, databases);
            request.reportAccesses(check);
            if (check.denial() == null) {
                return null;
            } else if (furthest == null || check.gotFurtherThan(furthest)) {
                furthest = check;
            }
        }
        return furthest == null ? null : furthest.denial();
    }

    public boolean allowsChannel(Bytes name, boolean isPattern) {
        return selectors.stream().anyMatch(selector -> selector.allowsChannel(name, isPattern));
    }

    public boolean allowsKeysUnder(int database, Bytes prefix, int permission) {
        return selectors.stream()
                .anyMatch(
                        selector ->
                                selector.allowsDatabase(database)
                                        && selector.allowsKeysUnder(prefix, permission));
    }

    public List<String> flags() {
        List<String> flags = new ArrayList<>(List.of(enabled ? "on" : "off"));
        if (needsNoPassword) {
            flags.add("nopass");
        }
        flags.add(sanitizes ? "sanitize-payload" : "skip-sanitize-payload");
        return flags;
    }

    /** Returns the rules that turn a new user's rights into these. */
    public String rules() {
        StringJoiner rules = new StringJoiner(" ");
        flags().forEach(rules::add);
        passwords.forEach(hash -> rules.add("#" + hash));
        rules.add(selectors.getFirst().toString());
        selectors.stream().skip(1).forEach(selector -> rules.add("(" + selector + ")"));
        return rules.toString();
    }
}
