package dev.olivine.server.security.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.UserLine;
import dev.olivine.server.config.file.OperatorFile;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Loads and saves users: in the {@code aclfile} if there is one, and otherwise as {@code user}
 * lines of the settings file.
 */
public final class UserFile {
    private static final Logger LOG = LoggerFactory.getLogger(UserFile.class);

    /** Leaves room for comments, and for passwords that are longer than their hashes. */
    private static final int MAX_BYTES = 2 * Users.MAX_BYTES;

    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private final Settings settings;
    private final Users users;
    private final RuleVocabulary vocabulary;

    /** The users as the settings file declares them, or null if that is not known. */
    @GuardedBy("this")
    private @Nullable List<String> fromSettingsFile;

    public UserFile(Settings settings, Users users, RuleVocabulary vocabulary) {
        this.settings = settings;
        this.users = users;
        this.vocabulary = vocabulary;
    }

    public boolean hasAclfile() {
        return !settings.get(SettingCatalog.ACL.file).isEmpty();
    }

    /** Replaces all users with those that are configured. If it fails, no user is changed. */
    public synchronized void load() throws IOException {
        if (hasAclfile() && !settings.users().isEmpty()) {
            throw new IOException(
                    settings.users().getFirst().place()
                            + ": users come from the aclfile or from the settings, not from both");
        } else if (hasAclfile() || !settings.users().isEmpty()) {
            users.replace(hasAclfile() ? read() : settings.users(), vocabulary);
            if (users.isRequirepassOverridden()) {
                LOG.warn(
                        "requirepass has no effect, because the rules of the user default replace"
                                + " it");
            } else if (users.defaultUser().rights().areOpenToAll()) {
                LOG.warn(
                        "The user default has every right and no password, so no rule binds"
                                + " anyone");
            }
        }
        if (settings.users().stream().noneMatch(line -> line.place().startsWith("--"))) {
            fromSettingsFile = directiveValues();
        }
    }

    /** Replaces the aclfile in one step, as {@link OperatorFile#replace} does. */
    public synchronized void save() throws IOException {
        byte[] text = (String.join("\n", users.lines()) + "\n").getBytes(ISO_8859_1);
        OperatorFile.replace(settings.path(SettingCatalog.ACL.file), text, true);
    }

    /**
     * Returns the {@code user} lines for CONFIG REWRITE to write, or an empty map if the file needs
     * no change.
     */
    public synchronized Map<String, List<String>> changedDirectives() {
        List<String> values = directiveValues();
        if (hasAclfile() || values.equals(fromSettingsFile)) {
            return Map.of();
        }
        fromSettingsFile = null;
        return Map.of("user", values);
    }

    /**
     * Returns the value of each {@code user} line. The default user is left out where possible,
     * because its line would override {@code requirepass}.
     */
    private List<String> directiveValues() {
        boolean hasDefaultLine =
                settings.users().stream().anyMatch(line -> line.name().equals(Users.DEFAULT));
        return users.lines().stream()
                .filter(line -> hasDefaultLine || !line.equals(users.plainDefaultLine()))
                .map(line -> new String(line.getBytes(ISO_8859_1), UTF_8).replaceFirst("user ", ""))
                .toList();
    }

    private List<UserLine> read() throws IOException {
        Path file = settings.path(SettingCatalog.ACL.file);
        String text;
        try (InputStream in = Files.newInputStream(file)) {
            text = new String(in.readNBytes(MAX_BYTES + 1), ISO_8859_1);
        }
        if (text.length() > MAX_BYTES) {
            throw new IOException(file + ": larger than the limit of 8 MiB");
        } else if (text.indexOf('\0') >= 0) {
            throw new IOException(file + ": not UTF-8 text; save it as UTF-8");
        }
        List<UserLine> found = new ArrayList<>();
        int number = 0;
        for (String line : text.replaceFirst("^" + BYTE_ORDER_MARK, "").lines().toList()) {
            String place = file + ":" + ++number;
            List<String> words = Users.words(line);
            if (words.isEmpty() || words.getFirst().startsWith("#")) {
                continue;
            } else if (line.contains(Selector.NO_BREAK_SPACE)) {
                throw new IOException(place + ": it has a no-break space; use a plain one");
            } else if (words.size() < 2 || !words.getFirst().equalsIgnoreCase("user")) {
                throw new IOException(place + ": a line should start with 'user' and a name");
            }
            found.add(new UserLine(place, words.get(1), words.subList(2, words.size())));
        }
        return found;
    }
}
