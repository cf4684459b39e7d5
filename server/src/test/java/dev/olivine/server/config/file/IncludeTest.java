package dev.olivine.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

class IncludeTest {
    @TempDir Path dir;

    @Test
    void includeTakesEffectInItsPlaceInEitherSyntax() throws Exception {
        write("sub/a", "include b\nport 2\ntimeout 2");
        write("sub/b", "databases = 4");
        Settings settings = read("port = 1\ninclude required(file(\"sub/a\"))\ntimeout = 3");
        assertThat(settings.get(SettingCatalog.PORT)).isEqualTo(2);
        assertThat(settings.get(SettingCatalog.TIMEOUT)).isEqualTo(3);
        assertThat(settings.get(SettingCatalog.DATABASES)).isEqualTo(4);
    }

    @Test
    void patternReadsVisibleMatchesInOrderAndMayMatchNothing() throws Exception {
        write("x.d/2.conf", "save 2 2");
        write("x.d/1.conf", "save 1 1");
        write("x.d/.3.conf", "save 3 3");
        write("file.d", "");
        Settings settings = read("include '" + dir + "/*.d/*.conf'\ninclude none/*.conf");
        assertThat(settings.show(SettingCatalog.PERSISTENCE.save)).isEqualTo("1 1 2 2");
    }

    @Test
    void missingIncludeStopsTheStartInBothSyntaxes() {
        assertThatThrownBy(() -> read("port 1\ninclude gone"))
                .hasMessageMatching(".*main:2: .*gone: no such file");
        assertThatThrownBy(() -> read("port = 1\ninclude \"gone\""))
                .hasMessageContaining("no such file");
    }

    @Test
    void mistakeInAnIncludedFileNamesThatFile() throws Exception {
        write("a", "\nport x");
        assertThatThrownBy(() -> read("include a"))
                .hasMessageStartingWith(dir.resolve("a") + ":2: ");
    }

    @Test
    void cycleIsRefused() throws Exception {
        write("a", "include ./main");
        assertThatThrownBy(() -> read("include a")).hasMessageContaining("includes itself");
    }

    @Test
    void depthAndNumberOfIncludesAreLimited() throws Exception {
        for (int i = 1; i < 9; i++) {
            write("f" + i, "include f" + (i + 1));
        }
        write("f9", "port 9");
        assertThat(read("include f2").get(SettingCatalog.PORT)).isEqualTo(9);
        assertThatThrownBy(() -> read("include f1")).hasMessageContaining("more than 8 deep");
        assertThatThrownBy(() -> read("include f9\n".repeat(257)))
                .hasMessageContaining("more than 256 files");
    }

    private Settings read(String text) throws Exception {
        return CommandLine.parse(List.of(write("main", text).toString()));
    }

    private Path write(String name, String text) throws IOException {
        Path file = dir.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
