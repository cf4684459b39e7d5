package dev.olivine.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.file.CommandLine;

import org.junit.jupiter.api.Test;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

class ManualTest {
    private static final Path PAGE = Path.of("../docs/reference/settings.md");
    private static final Path SHIPPED = Path.of("../olivine.conf");

    @Test
    void manualListsTheSettingsAsDeclared() throws Exception {
        String page = Files.readString(PAGE);
        String fresh = fill(fill(page, "settings", settings()), "unsupported", unsupported());
        if ("write".equals(System.getProperty("docs"))) {
            Files.writeString(PAGE, fresh);
        }
        assertThat(Files.readString(PAGE)).as("stale; run with -Ddocs=write").isEqualTo(fresh);
    }

    @Test
    void shippedFileSetsEverySettingToItsDefault() throws Exception {
        Settings shipped = CommandLine.parse(List.of(SHIPPED.toString()));
        String text = Files.readString(SHIPPED);
        assertThat(shipped.ignored()).isEmpty();
        for (Setting<?> setting : SettingCatalog.all()) {
            // To give one of these two changes what the other means.
            boolean commentedOut =
                    setting.equals(SettingCatalog.PERSISTENCE.save)
                            || setting.equals(SettingCatalog.PERSISTENCE.appendOnly);
            assertThat(text).contains((commentedOut ? "\n# " : "\n") + setting.name() + " = ");
            assertThat(shipped.show(setting))
                    .as(setting.name())
                    .isEqualTo(Settings.defaults().show(setting));
        }
    }

    @Test
    void everyDocumentedDefaultCanBeTypedBack() throws Exception {
        for (Setting<?> setting : SettingCatalog.all()) {
            String value = setting.defaultText().replace("\"", "");
            Settings typed = CommandLine.parse(List.of("--" + setting.name(), value));
            assertThat((Object) typed.get(setting)).isEqualTo(setting.defaultValue);
        }
    }

    @Test
    void manualSaysWhyEachIgnoredSettingCannotMatter() throws Exception {
        String page = Files.readString(PAGE);
        String table =
                page.substring(
                        page.indexOf("| Accepted, with no effect"), page.indexOf("**Refused"));
        List<String> listed =
                Pattern.compile("`([^`]+)`")
                        .matcher(table.replaceAll("(?m)\\|[^|]*\\|$", ""))
                        .results()
                        .map(name -> name.group(1).replace("*", ".*"))
                        .toList();
        assertThat(IgnoredSettings.names())
                .allMatch(name -> listed.stream().anyMatch(name::matches));
        assertThat(listed)
                .allMatch(
                        pattern -> IgnoredSettings.names().anyMatch(name -> name.matches(pattern)));
    }

    @Test
    void noNameIsOfTwoKinds() {
        Stream<String> ours = SettingCatalog.all().stream().map(Setting::name);
        assertThat(
                        Stream.concat(
                                ours,
                                Stream.concat(
                                        IgnoredSettings.names(), UnsupportedSetting.allNames())))
                .doesNotHaveDuplicates();
    }

    private static String fill(String page, String section, String table) {
        int marker = page.indexOf("<!-- " + section + ":");
        assertThat(marker).as("the marker for " + section).isNotNegative();
        int from = page.indexOf('\n', marker) + 1;
        return page.substring(0, from)
                + "\n"
                + table
                + "\n"
                + page.substring(page.indexOf("<!-- end", from));
    }

    private static String settings() {
        String table =
                row("Setting", "Default", "Values", "Live", "Meaning") + "| --- ".repeat(5) + "|\n";
        return table
                + SettingCatalog.all().stream()
                        .map(
                                s ->
                                        row(
                                                code(s.name()),
                                                code(s.defaultText()),
                                                s.type.allowed(),
                                                s.changeable() ? "yes" : "",
                                                s.doc))
                        .collect(joining());
    }

    private static String unsupported() {
        String table =
                row("Setting", "Accepted only as", "Because Olivine") + "| --- ".repeat(3) + "|\n";
        return table
                + UnsupportedSetting.all().stream()
                        .map(
                                u ->
                                        row(
                                                codes(u.names()),
                                                u.offValues().isEmpty()
                                                        ? "never"
                                                        : codes(u.offValues()),
                                                u.limitation()))
                        .collect(joining());
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String codes(List<String> texts) {
        return texts.stream().map(ManualTest::code).collect(joining(", "));
    }

    private static String code(String text) {
        return "`" + (text.isEmpty() ? "\"\"" : text) + "`";
    }
}
