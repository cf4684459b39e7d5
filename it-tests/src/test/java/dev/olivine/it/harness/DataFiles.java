package dev.olivine.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files of a server. Their contents are handled as strings, one char to a byte. */
public record DataFiles(Path root) {
    public Path manifest() {
        return root.resolve("appendonlydir", "appendonly.aof.manifest");
    }

    public Path snapshot() {
        return root.resolve("dump.rdb");
    }

    /** The one file whose name holds this text. */
    public Path file(String namePart) {
        List<Path> matches = files(namePart);
        assertThat(matches).as("files named *%s*", namePart).hasSize(1);
        return matches.getFirst();
    }

    public List<Path> files(String namePart) {
        return tree(root).stream()
                .filter(Files::isRegularFile)
                .filter(file -> file.getFileName().toString().contains(namePart))
                .toList();
    }

    /** Every file with its bytes, but for the lock, which any start may touch. */
    public Map<Path, String> contents() {
        Map<Path, String> contents = new TreeMap<>();
        files("").forEach(file -> contents.put(file, read(file)));
        contents.remove(root.resolve("olivine.lock"));
        return contents;
    }

    public static String read(Path file) {
        return Io.get(() -> Files.readString(file, ISO_8859_1));
    }

    public static void write(Path file, String bytes) {
        Io.run(() -> Files.writeString(file, bytes, ISO_8859_1));
    }

    /** Flips the lowest bit of one byte. */
    public static void flip(Path file, int offset) {
        char[] bytes = read(file).toCharArray();
        bytes[offset] = (char) (bytes[offset] ^ 1);
        write(file, new String(bytes));
    }

    /** Leaves the directory there, with nothing in it. */
    public void empty() {
        deleteTree(root);
        Io.run(() -> Files.createDirectory(root));
    }

    static void deleteTree(Path top) {
        tree(top).forEach(path -> Io.run(() -> Files.delete(path)));
    }

    /** Children come before their parents. */
    public static List<Path> tree(Path top) {
        return Io.get(
                () -> {
                    try (Stream<Path> paths = Files.walk(top)) {
                        return paths.sorted(Comparator.reverseOrder()).toList();
                    }
                });
    }
}
