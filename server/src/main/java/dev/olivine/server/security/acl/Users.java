package dev.olivine.server.security.acl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.AclSettings.Channels;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.UserLine;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * One server's ACL users. Changes are serialized by this object's monitor, and lookups take no
 * lock. Names and rules are binary strings: each character stands for one byte (ISO-8859-1).
 */
public final class Users implements SettingsListener {
    public static final String DEFAULT = "default";

    /** The limit on the size of all users together, as ACL LIST prints them. */
    public static final int MAX_BYTES = 4 << 20;

    public static final String TOO_LARGE = "All users together can have at most 4 MiB of rules";

    private final Settings settings;
    private final Map<String, User> byName = new ConcurrentSkipListMap<>();
    private final User defaultUser;

    @GuardedBy("this")
    private long totalBytes;

    /** Why the default user must keep every right and no password, or null if it need not. */
    @GuardedBy("this")
    private @Nullable String unrestrictedDefaultReason;

    public Users(Settings settings) {
        this.settings = settings;
        defaultUser = new User(DEFAULT, UserRights.all().withPassword(requirepass(settings)));
        byName.put(DEFAULT, defaultUser);
    }

    public User defaultUser() {
        return defaultUser;
    }

    /** Whether a client is served without logging in. */
    public boolean isOpen() {
        UserRights rights = defaultUser.rights();
        return rights.enabled() && rights.needsNoPassword();
    }

    /**
     * From now on, refuses every change that would restrict the default user or give it a password.
     *
     * @param reason the error message for such a change
     * @throws IOException with that message, if the default user is already restricted
     */
    public synchronized void keepDefaultUnrestricted(String reason) throws IOException {
        if (!defaultUser.rights().areOpenToAll()) {
            throw new IOException(reason);
        }
        unrestrictedDefaultReason = reason;
    }

    public @Nullable User named(String name) {
        return byName.get(name);
    }

    /** Returns a consistent copy of every user's ACL LIST line, sorted by name. */
    public synchronized List<String> lines() {
        return byName.values().stream().map(User::line).toList();
    }

    /** The default user's line if nothing but {@code requirepass} is set. */
    String plainDefaultLine() {
        return new User(DEFAULT, UserRights.all().withPassword(requirepass(settings))).line();
    }

    /**
     * Whether {@code requirepass} is set, but the default user's own rules do not accept that
     * password.
     */
    boolean isRequirepassOverridden() {
        Bytes password = requirepass(settings);
        return password.length() > 0 && !defaultUser.rights().acceptsPassword(password);
    }

    public synchronized List<String> names() {
        return List.copyOf(byName.keySet());
    }

    /**
     * Returns the user, or null if it is unknown or disabled or the password is wrong. The password
     * is hashed in every case, so that timing does not reveal which users exist.
     */
    public @Nullable User logIn(String name, Bytes password) {
        User user = named(name);
        return (user == null ? defaultUser : user).rights().acceptsPassword(password) ? user : null;
    }

    /** Returns why the user may not make the request, or null if it may. */
    public @Nullable Denial findDenial(User user, AccessRequest request) {
        return user.rights().findDenial(request, settings.get(SettingCatalog.DATABASES));
    }

    /** Creates or changes a user. If any rule is invalid, none is applied. */
    public synchronized void set(String name, List<String> rules, RuleVocabulary vocabulary)
            throws RuleException {
        User user = named(name);
        UserRights rights =
                applyRules(name, user == null ? null : user.rights(), rules, vocabulary);
        long growth = size(name, rights) - (user == null ? 0 : size(name, user.rights()));
        if (totalBytes + growth > MAX_BYTES) {
            throw new RuleException(TOO_LARGE);
        }
        totalBytes += growth;
        setRights(name, rights);
    }

    /**
     * Deletes a user, which must not be the default one. Returns false if there is no such user.
     */
    public synchronized boolean remove(String name) {
        User user = byName.remove(name);
        if (user != null) {
            totalBytes -= size(name, user.rights());
            user.remove();
        }
        return user != null;
    }

    /**
     * Replaces all users, or changes nothing if a line is invalid. The default user gets every
     * right if no line declares it, and needs {@code requirepass} unless its line gives it
     * passwords.
     */
    synchronized void replace(List<UserLine> lines, RuleVocabulary vocabulary) throws IOException {
        Map<String, UserRights> next = new HashMap<>();
        long total = 0;
        for (UserLine line : lines) {
            try {
                if (line.rules().contains(">")) {
                    throw new RuleException(
                            "The password after '>' is empty, as an unset variable leaves it. Give"
                                    + " one, or write nopass");
                }
                UserRights rights = applyRules(line.name(), null, line.rules(), vocabulary);
                total += size(line.name(), rights);
                if (next.put(line.name(), rights) != null) {
                    throw new RuleException("Duplicate user '" + line.name() + "' found");
                } else if (total > MAX_BYTES) {
                    throw new RuleException(TOO_LARGE);
                }
            } catch (RuleException e) {
                throw new IOException(line.place() + ": " + e.fileMessage(), e);
            }
        }
        // ACL SAVE writes "nopass", which must not disable a requirepass that is configured later.
        UserRights ofDefault = next.getOrDefault(DEFAULT, UserRights.all());
        next.put(
                DEFAULT,
                ofDefault.needsNoPassword()
                        ? ofDefault.withPassword(requirepass(settings))
                        : ofDefault);
        names().stream().filter(name -> !next.containsKey(name)).forEach(this::remove);
        next.forEach(this::setRights);
        totalBytes = total;
    }

    /** Setting {@code requirepass} replaces the default user's passwords. */
    @Override
    public synchronized Runnable prepare(Settings wanted, List<Setting<?>> named)
            throws SettingsException {
        if (unrestrictedDefaultReason != null && requirepass(wanted).length() > 0) {
            throw Settings.refusal(SettingCatalog.REQUIREPASS, unrestrictedDefaultReason);
        }
        return named.contains(SettingCatalog.REQUIREPASS)
                ? () -> setDefaultPassword(requirepass(wanted))
                : () -> {};
    }

    static List<String> words(String text) {
        return Arrays.stream(text.split("\\s+", -1)).filter(word -> !word.isEmpty()).toList();
    }

    private synchronized void setDefaultPassword(Bytes password) {
        defaultUser.setRights(defaultUser.rights().withPassword(password));
    }

    @GuardedBy("this")
    private UserRights applyRules(
            String name,
            @Nullable UserRights current,
            List<String> rules,
            RuleVocabulary vocabulary)
            throws RuleException {
        if (Selector.hasSpaceOrNull(name)) {
            throw new RuleException("Usernames can't contain spaces or null characters");
        } else if (name.isEmpty() || name.length() > Denial.MAX_TEXT_BYTES) {
            throw new RuleException("Usernames must have 1 to " + Denial.MAX_TEXT_BYTES + " bytes");
        }
        boolean allChannels =
                settings.get(SettingCatalog.ACL.pubsubDefault) == Channels.ALLCHANNELS;
        UserRights from = current == null ? UserRights.none(allChannels) : current;
        UserRights revised = new RightsBuilder(from, vocabulary, allChannels).apply(rules);
        if (unrestrictedDefaultReason != null && name.equals(DEFAULT) && !revised.areOpenToAll()) {
            throw new RuleException(unrestrictedDefaultReason);
        }
        return revised;
    }

    private void setRights(String name, UserRights rights) {
        byName.computeIfAbsent(name, _ -> new User(name, rights)).setRights(rights);
    }

    private static long size(String name, UserRights rights) {
        return "user  \n".length() + (long) name.length() + rights.rules().length();
    }

    private static Bytes requirepass(Settings settings) {
        return Bytes.of(settings.get(SettingCatalog.REQUIREPASS).getBytes(UTF_8));
    }
}
