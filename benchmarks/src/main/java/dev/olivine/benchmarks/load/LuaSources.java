package dev.olivine.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The scripts that a workload can name: the resources in {@code scripts}, and BullMQ's. */
public final class LuaSources {
    private static final String BULLMQ = "bullmq/";

    private LuaSources() {}

    public static String source(String name) {
        try {
            return name.startsWith(BULLMQ) ? ofBullMq(name.substring(BULLMQ.length())) : own(name);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read the script " + name + ": " + e, e);
        }
    }

    public static String sha(String name) {
        try {
            byte[] source = source(name).getBytes(ISO_8859_1);
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }

    private static String own(String name) throws IOException {
        try (InputStream file = LuaSources.class.getResourceAsStream("scripts/" + name + ".lua")) {
            if (file == null) {
                throw new NoSuchFileException(name);
            }
            return new String(file.readAllBytes(), ISO_8859_1);
        }
    }

    /** BullMQ ships each script, with all that it includes, as a JavaScript template literal. */
    private static String ofBullMq(String name) throws IOException {
        Path scripts =
                Path.of(
                        System.getProperty("olivine.peers"),
                        "node/node_modules/bullmq/dist/cjs/scripts");
        String module = Files.readString(scripts.resolve(name + ".js"), ISO_8859_1);
        return module.substring(module.indexOf('`') + 1, module.lastIndexOf('`'));
    }
}
