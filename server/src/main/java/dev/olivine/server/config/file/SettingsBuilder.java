package dev.olivine.server.config.file;

import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.CommandRename;
import dev.olivine.server.config.Directive;
import dev.olivine.server.config.IgnoredSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.UnsupportedSetting;
import dev.olivine.server.config.UserLine;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds the settings at startup by applying directives, one at a time, over the defaults. */
final class SettingsBuilder {
    private final Object[] values = Settings.defaultValues();
    private final Map<String, String> ignored = new LinkedHashMap<>();

    private final Set<Setting<?>> given = new HashSet<>();
    private final List<UserLine> users = new ArrayList<>();
    private final List<CommandRename> renames = new ArrayList<>();

    // Reported only by finish(), so that "--import-mode no" can override a file that says yes.
    private final Map<UnsupportedSetting, Directive> unsupported = new LinkedHashMap<>();

    // Also reported only by finish(), so that a later line or a flag can supply the missing value.
    private final Map<Setting<?>, Directive> emptyProtections = new LinkedHashMap<>();

    private boolean addToSave;

    void apply(Directive directive) throws SettingsException {
        String name = directive.name();
        Setting<?> setting = SettingCatalog.find(name);
        UnsupportedSetting feature = UnsupportedSetting.find(name);
        if (setting != null) {
            if (!directive.isUnset()) {
                set(setting, directive);
            }
            noteEmptyProtection(setting, directive);
        } else if (name.equals("user")) {
            users.add(UserLine.of(directive));
        } else if (directive.isUnset()) {
            return;
        } else if (name.equals(CommandRename.DIRECTIVE)) {
            if (renames.size() == CommandRename.MAX_COUNT) {
                throw directive.error(
                        "more than " + CommandRename.MAX_COUNT + " commands are renamed");
            }
            renames.add(CommandRename.of(directive));
        } else if (feature != null) {
            noteUnsupported(feature, directive);
        } else if (IgnoredSettings.contains(name)) {
            ignored.put(name, IgnoredSettings.check(directive));
        } else {
            throw directive.error(
                    "unknown setting '"
                            + name
                            + "'; the nearest is '"
                            + NameSuggestions.nearest(name)
                            + "'");
        }
    }

    /**
     * Marks the end of the file's directives. {@code save} lines accumulate, but the first {@code
     * --save} flag replaces the file's.
     */
    void beginFlags() {
        addToSave = false;
    }

    /** Returns the settings so far, without checking that a server could start with them. */
    Settings buildUnchecked(@Nullable Path file) {
        Settings settings = new Settings(file, users, renames, ignored, given, values.clone());
        if (asksForCache(settings)) {
            settings.put(SettingCatalog.PERSISTENCE.appendOnly, false);
        }
        return settings;
    }

    Settings finish(@Nullable Path file) throws SettingsException {
        if (!unsupported.isEmpty()) {
            List<String> problems =
                    unsupported.entrySet().stream()
                            .map(e -> explain(e.getKey(), e.getValue()))
                            .toList();
            throw new SettingsException(String.join("\n", problems));
        }
        if (!emptyProtections.isEmpty()) {
            Directive first = emptyProtections.values().iterator().next();
            throw first.error(
                    "'%s' comes from a variable that is empty or unset; set the variable, or to go without, write %<s = \"\" or add --%<s ''"
                            .formatted(first.name()));
        }
        Settings settings = buildUnchecked(file);
        if (settings.lacksLogForValues()) {
            throw new SettingsException(Settings.VALUES_NEED_LOG);
        }
        ClusterSettings.Conflict conflict = SettingCatalog.CLUSTER.conflictIn(settings);
        if (conflict != null) {
            throw new SettingsException(
                    "cannot honour '" + conflict.name() + "', because " + conflict.reason());
        }
        return settings;
    }

    /**
     * Whether {@code appendonly} should default to off. In Redis, {@code save ""} alone means that
     * nothing is kept on disk, and a file from Redis must mean the same here.
     */
    private static boolean asksForCache(Settings settings) {
        boolean needsLog =
                settings.get(SettingCatalog.VALUES_ON_DISK)
                        || settings.get(SettingCatalog.CLUSTER.enabled);
        return settings.saveRulesWithoutLog().isEmpty()
                && !settings.isExplicit(SettingCatalog.PERSISTENCE.appendOnly)
                && !needsLog;
    }

    private void set(Setting<?> setting, Directive directive) throws SettingsException {
        given.add(setting);
        String text = setting.type.manyWords() ? directive.text() : directive.onlyWord();
        if (setting.defaultValue instanceof Boolean) {
            text = directive.keyword();
        } else if (setting.equals(SettingCatalog.PERSISTENCE.save)) {
            if (addToSave && !text.isEmpty()) {
                text = (Settings.print(values, setting) + " " + text).strip();
            }
            addToSave = true;
        }
        try {
            Settings.parseInto(values, setting, text);
        } catch (SettingsException e) {
            String reason = String.valueOf(e.getMessage());
            // The parser of a choice lists the allowed values itself.
            boolean isChoice = setting.defaultValue instanceof Enum;
            String hint = isChoice ? "" : " (allowed: " + setting.type.allowed() + ")";
            throw directive.error("bad value for '" + setting.name() + "'" + hint + ": " + reason);
        }
    }

    /**
     * Records a password, aclfile or {@code save} that is empty because of a variable. That would
     * turn off a protection, most likely by accident.
     */
    private void noteEmptyProtection(Setting<?> setting, Directive directive) {
        if ((setting.isPassword()
                        || setting.equals(SettingCatalog.ACL.file)
                        || (setting.equals(SettingCatalog.PERSISTENCE.save)
                                && !directive.isUnset()))
                && directive.fromVariable()
                && Settings.print(values, setting).isEmpty()) {
            emptyProtections.put(setting, directive);
        } else {
            emptyProtections.remove(setting);
        }
    }

    private void noteUnsupported(UnsupportedSetting feature, Directive directive) {
        if (!feature.isOff(directive.keyword())) {
            unsupported.putIfAbsent(feature, directive);
        } else if (!feature.fileOnly()) {
            unsupported.remove(feature);
        }
    }

    private static String explain(UnsupportedSetting feature, Directive directive) {
        return "%s: cannot honour '%s', because %s; %s"
                .formatted(directive.place(), directive.name(), feature.reason(), feature.remedy());
    }
}
