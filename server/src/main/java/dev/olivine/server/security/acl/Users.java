package dev.olivine.server.security.acl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.AclSettings.Channels;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsException;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.UserLine;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * One server's users. Changes take turns, and lookups take no lock. In names and rules each
 * character is a byte.
 */
public final class Users implements SettingsListener {
    public static final String DEFAULT = "default";

    /** For all users together, as ACL LIST prints them. */
    public static final int MAX_BYTES = 4 << 20;

    public static final String TOO_LARGE = "All users together can have at most 4 MiB of rules";

    private final Settings settings;
    private final Map<String, User> byName = new ConcurrentSkipListMap<>();
    private final User defaultUser;
    private long bytes;

    /** Why the default user must keep every right and no password, or null if it need not. */
    private @Nullable String whyKeptOpen;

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
     * Refuses, from now on, every change that would make clients log in to have all rights.
     *
     * @param reason for the refusals
     * @throws IOException with that reason, if clients must log in already
     */
    public synchronized void keepOpen(String reason) throws IOException {
        if (!defaultUser.rights().areOpenToAll()) {
            throw new IOException(reason);
        }
        whyKeptOpen = reason;
    }

    public @Nullable User named(String name) {
        return byName.get(name);
    }

    /** By name, as of one moment. */
    public synchronized List<String> lines() {
        return byName.values().stream().map(User::line).toList();
    }

    /** The default user's line if nothing but {@code requirepass} is set. */
    String plainDefaultLine() {
        return new User(DEFAULT, UserRights.all().withPassword(requirepass(settings))).line();
    }

    /** Whether {@code requirepass} is set, and is not accepted. */
    boolean overruleRequirepass() {
        Bytes password = requirepass(settings);
        return password.length() > 0 && !defaultUser.rights().admits(password);
    }

    public synchronized List<String> names() {
        return List.copyOf(byName.keySet());
    }

    /** Null if the user is unknown or off, or the password is wrong. Each takes as long. */
    public @Nullable User logIn(String name, Bytes password) {
        User user = named(name);
        return (user == null ? defaultUser : user).rights().admits(password) ? user : null;
    }

    /** Null if the user may make the request. */
    public @Nullable Denial judge(User user, AccessRequest attempt) {
        return user.rights().judge(attempt, settings.get(SettingCatalog.DATABASES));
    }

    /** Makes or changes a user, by all of the rules or none. */
    public synchronized void set(String name, List<String> rules, RuleVocabulary vocabulary)
            throws RuleException {
        User user = named(name);
        UserRights rights = revise(name, user == null ? null : user.rights(), rules, vocabulary);
        long growth = size(name, rights) - (user == null ? 0 : size(name, user.rights()));
        if (bytes + growth > MAX_BYTES) {
            throw new RuleException(TOO_LARGE);
        }
        bytes += growth;
        grant(name, rights);
    }

    /** Returns false if there is no such user. It must not be the default one. */
    public synchronized boolean remove(String name) {
        User user = byName.remove(name);
        if (user != null) {
            bytes -= size(name, user.rights());
            user.remove();
        }
        return user != null;
    }

    /**
     * Replaces every user, or none if a line is wrong. If no line is about the default user, that
     * one has every right. Unless a line gives it other passwords, it needs {@code requirepass}.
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
                UserRights rights = revise(line.name(), null, line.rules(), vocabulary);
                total += size(line.name(), rights);
                if (next.put(line.name(), rights) != null) {
                    throw new RuleException("Duplicate user '" + line.name() + "' found");
                } else if (total > MAX_BYTES) {
                    throw new RuleException(TOO_LARGE);
                }
            } catch (RuleException e) {
                throw new IOException(line.place() + ": " + e.forFile(), e);
            }
        }
        // ACL SAVE writes nopass, and a requirepass that is set later must still close the server.
        UserRights ofDefault = next.getOrDefault(DEFAULT, UserRights.all());
        next.put(
                DEFAULT,
                ofDefault.needsNoPassword()
                        ? ofDefault.withPassword(requirepass(settings))
                        : ofDefault);
        names().stream().filter(name -> !next.containsKey(name)).forEach(this::remove);
        next.forEach(this::grant);
        bytes = total;
    }

    /** Setting {@code requirepass} replaces the default user's passwords. */
    @Override
    public synchronized Runnable prepare(Settings wanted, Set<Setting<?>> named)
            throws SettingsException {
        if (whyKeptOpen != null && requirepass(wanted).length() > 0) {
            throw Settings.refusal(SettingCatalog.REQUIREPASS, whyKeptOpen);
        }
        return named.contains(SettingCatalog.REQUIREPASS)
                ? () -> require(requirepass(wanted))
                : () -> {};
    }

    static List<String> words(String text) {
        return Arrays.stream(text.split("\\s+", -1)).filter(word -> !word.isEmpty()).toList();
    }

    private synchronized void require(Bytes password) {
        defaultUser.grant(defaultUser.rights().withPassword(password));
    }

    private UserRights revise(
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
        if (whyKeptOpen != null && name.equals(DEFAULT) && !revised.areOpenToAll()) {
            throw new RuleException(whyKeptOpen);
        }
        return revised;
    }

    private void grant(String name, UserRights rights) {
        byName.computeIfAbsent(name, _ -> new User(name, rights)).grant(rights);
    }

    private static long size(String name, UserRights rights) {
        return "user  \n".length() + (long) name.length() + rights.rules().length();
    }

    private static Bytes requirepass(Settings settings) {
        return Bytes.of(settings.get(SettingCatalog.REQUIREPASS).getBytes(UTF_8));
    }
}
