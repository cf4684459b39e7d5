package dev.olivine.cluster.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.value.SettingsException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.StringTokenizer;
import java.util.TreeSet;

/**
 * Named values in the syntax of a properties file. Plans, the file {@code node} and gossip all use
 * it.
 */
public final class PropertyText {
    /** Raised whenever an earlier version would misread anything that a node stores or sends. */
    public static final int FORMAT = 1;

    private final Properties properties = new Properties();

    /** Creates a text that holds only its format. */
    public PropertyText() {
        put("format", FORMAT);
    }

    /** Parses a text, and throws unless it has this version's format. */
    public PropertyText(byte[] text) throws IOException {
        try {
            properties.load(new ByteArrayInputStream(text));
        } catch (IllegalArgumentException e) {
            throw new IOException("it has a damaged line", e);
        }
        if (number("format") != FORMAT) {
            throw new IOException(
                    "it has format %d, and this version reads only %d"
                            .formatted(number("format"), FORMAT));
        }
    }

    public PropertyText put(String name, Object value) {
        properties.setProperty(
                name,
                value instanceof Collection<?> words
                        ? words.stream().map(String::valueOf).collect(joining(" "))
                        : value.toString());
        return this;
    }

    public PropertyText putMembers(String name, List<ClusterMember> members) {
        return put(name, members.stream().map(node -> node.id() + "@" + node.address()).toList());
    }

    public String word(String name) throws IOException {
        String value = properties.getProperty(name);
        if (value == null) {
            throw new IOException("it lacks '" + name + "'");
        }
        return value.strip();
    }

    public boolean has(String name) {
        return properties.containsKey(name);
    }

    public List<String> words(String name) throws IOException {
        return Collections.list(new StringTokenizer(word(name))).stream()
                .map(String::valueOf)
                .toList();
    }

    public long number(String name) throws IOException {
        return only(name, numbers(name));
    }

    public List<Long> numbers(String name) throws IOException {
        try {
            return words(name).stream().map(Long::valueOf).toList();
        } catch (NumberFormatException e) {
            throw new IOException("its '" + name + "' is no number", e);
        }
    }

    public ClusterMember member(String name) throws IOException {
        return only(name, members(name));
    }

    public List<ClusterMember> members(String name) throws IOException {
        List<ClusterMember> members = new ArrayList<>();
        for (String word : words(name)) {
            int at = word.indexOf('@');
            try {
                members.add(
                        new ClusterMember(
                                word.substring(0, Math.max(at, 0)),
                                ClusterSettings.parseNode(word.substring(at + 1))));
            } catch (SettingsException e) {
                throw new IOException("in '" + name + "', " + e.getMessage(), e);
            }
        }
        return members;
    }

    /**
     * No value holds a character that needs escaping, so the lines are left as people read them.
     */
    public byte[] toBytes() {
        return new TreeSet<>(properties.stringPropertyNames())
                .stream()
                        .map(name -> name + " = " + properties.getProperty(name) + "\n")
                        .collect(joining())
                        .getBytes(ISO_8859_1);
    }

    private static <T> T only(String name, List<T> values) throws IOException {
        if (values.size() != 1) {
            throw new IOException("its '" + name + "' is not one word");
        }
        return values.getFirst();
    }
}
