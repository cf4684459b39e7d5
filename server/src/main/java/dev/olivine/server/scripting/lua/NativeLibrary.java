package dev.olivine.server.scripting.lua;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads luajava's build of Lua for this platform from the class path. */
final class NativeLibrary {
    private NativeLibrary() {}

    @SuppressWarnings("restricted")
    static SymbolLookup load() {
        String system = System.getProperty("os.name");
        String platform = system + " " + System.getProperty("os.arch");
        String name =
                switch (platform) {
                    case "Linux amd64" -> "liblua5164.so";
                    case "Linux aarch64" -> "liblua51arm64.so";
                    case "Mac OS X x86_64" -> "liblua5164.dylib";
                    case "Mac OS X aarch64" -> "liblua51arm64.dylib";
                    default -> throw new UnsatisfiedLinkError("there is no build for " + platform);
                };
        try (InputStream library = NativeLibrary.class.getResourceAsStream("/" + name)) {
            if (library == null) {
                throw new UnsatisfiedLinkError(name + " is not on the class path");
            }
            Path file = Files.createTempFile("olivine-", "-" + name);
            try {
                Files.write(file, library.readAllBytes());
                return SymbolLookup.libraryLookup(file, Arena.global());
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UnsatisfiedLinkError("it cannot be unpacked into java.io.tmpdir: " + e);
        }
    }
}
