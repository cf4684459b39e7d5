package dev.olivine.server.security.tls;

import static dev.olivine.server.config.SettingCatalog.TLS;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The contents of the certificate and key files at one moment. Two instances are equal if no file
 * changed between them.
 */
record TlsFileContents(Map<Setting<String>, String> texts) {
    private static final int MAX_BYTES = 4 << 20;

    static TlsFileContents read(Settings settings) throws TlsException {
        Map<Setting<String>, String> texts = new HashMap<>();
        for (Setting<String> setting : TLS.paths()) {
            if (!settings.get(setting).isEmpty()) {
                Path path = settings.path(setting);
                try {
                    texts.put(setting, setting.equals(TLS.caCertDir) ? readAll(path) : read(path));
                } catch (IOException e) {
                    throw new TlsException(setting, DataException.describe(e));
                }
            }
        }
        return new TlsFileContents(texts);
    }

    boolean has(Setting<String> setting) {
        return texts.containsKey(setting);
    }

    String text(Setting<String> setting) throws TlsException {
        String text = texts.get(setting);
        if (text == null) {
            throw new TlsException(setting, "it is not set");
        }
        return text;
    }

    @Override
    public String toString() {
        return texts.keySet().toString(); // The values hold private keys.
    }

    private static String readAll(Path directory) throws IOException {
        List<Path> files;
        try (Stream<Path> listing = Files.list(directory)) {
            files = listing.filter(Files::isRegularFile).sorted().toList();
        }
        StringBuilder text = new StringBuilder();
        for (Path file : files) {
            requireSmall(directory, text.append(read(file)).length());
        }
        return text.toString();
    }

    private static String read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            requireSmall(file, bytes.length);
            return new String(bytes, ISO_8859_1);
        }
    }

    private static void requireSmall(Path path, int bytes) throws IOException {
        if (bytes > MAX_BYTES) {
            throw new IOException(path + " is larger than the limit of 4 MiB");
        }
    }
}
