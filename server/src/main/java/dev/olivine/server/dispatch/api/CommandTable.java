package dev.olivine.server.dispatch.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.CommandFamily.RedisModule;
import dev.olivine.server.telemetry.CommandStats;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A server's commands, found by name in any letter case without allocating. */
public final class CommandTable {
    private static final int SLOTS = 1024;
    private static final int MAX_NAME_BYTES = 32;

    /** How much of a client's text an error quotes. */
    private static final int QUOTED_BYTES = 128;

    /** A command, the word that selects it, and its subcommands. */
    public record Node(String word, Command command, String group, List<Node> children) {}

    private record Listing(List<Node> all, List<Node> topLevel) {}

    private final @Nullable Node[] slots = new Node[SLOTS];
    private final CommandNameIndex plainNames = new CommandNameIndex();
    private final Map<String, Node> byName = new HashMap<>(SLOTS);

    private final Map<Command, RedisModule> modules = new LinkedHashMap<>();

    /** What {@code rename-command} has made of commands' names. An empty word disables one. */
    private final Map<String, String> changedWords = new HashMap<>();

    /** The nodes sorted by name, or null until they are asked for. */
    private volatile @Nullable Listing listing;

    /** Adds commands, each after its parent. Only before the server starts. */
    public void add(CommandFamily family) {
        listing = null;
        for (Command command : family.commands()) {
            if (family.module() != null) {
                modules.put(command, family.module());
            }
            int bar = command.name().indexOf('|');
            Node node =
                    new Node(
                            command.name().substring(bar + 1),
                            command,
                            family.group(),
                            new ArrayList<>());
            Node parent = bar < 0 ? null : byName.get(command.name().substring(0, bar));
            if (byName.put(command.name(), node) != null || (bar >= 0 && parent == null)) {
                throw new IllegalArgumentException("misplaced command: " + command.name());
            } else if (parent != null) {
                parent.children().add(node);
                plainNames.put(parent.word(), null);
            } else {
                place(node);
                plainNames.put(node.word(), command);
            }
        }
    }

    /**
     * Makes requests find a command by another word, or by none if that is empty. Its own name
     * stays, for ACL rules, statistics and the log. Only before the server starts.
     */
    public void rename(Node node, String word) {
        listing = null;
        changedWords.put(node.command().name(), word);
        @Nullable Node[] before = slots.clone();
        Arrays.fill(slots, null);
        for (Node other : before) {
            if (other != null && !other.word().equals(node.word())) {
                place(other);
            }
        }
        plainNames.put(node.word(), null);
        if (!word.isEmpty()) {
            place(new Node(word, node.command(), node.group(), node.children()));
            plainNames.put(word, node.children().isEmpty() ? node.command() : null);
        }
    }

    private void place(Node node) {
        int slot = slot(node.word().getBytes(ISO_8859_1), 0, node.word().length());
        while (slots[slot] != null) {
            slot = (slot + 1) % SLOTS;
        }
        slots[slot] = node;
    }

    /** Returns the word that requests use for a command, which is empty if it is disabled. */
    public String wordFor(String name) {
        return changedWords.getOrDefault(name, name);
    }

    /** Returns the commands and subcommands that are not disabled, sorted by name. */
    public Collection<Node> all() {
        return listing().all();
    }

    /** Returns the statistics of the commands that have been used, by name. */
    public Map<String, CommandStats.CallTotals> totals() {
        Map<String, CommandStats.CallTotals> totals = new LinkedHashMap<>();
        for (Node node : all()) {
            if (!node.command().stats().isUnused()) {
                totals.put(node.command().name(), node.command().stats().totals());
            }
        }
        return totals;
    }

    /** Has each command's calls count in another table's statistics. Call it before any runs. */
    public void countIn(CommandTable other) {
        for (Node node : all()) {
            Node counterpart = other.named(node.command().name());
            if (counterpart != null) {
                node.command().countAs(counterpart.command());
            }
        }
    }

    /** Returns the modules whose commands it has. */
    public List<RedisModule> modules() {
        return modules.values().stream().distinct().toList();
    }

    /** Returns the names of the write commands of modules, whether or not they are disabled. */
    public List<String> moduleWrites() {
        return modules.keySet().stream()
                .filter(command -> command.has(CommandFlag.WRITE))
                .map(command -> command.name().split("\\|", -1)[0])
                .distinct()
                .toList();
    }

    /** Returns null for a command that belongs to no module. */
    public @Nullable RedisModule moduleOf(Command command) {
        return modules.get(command);
    }

    /** Returns the number of calls of all commands. */
    public long calls() {
        long calls = 0;
        for (Node node : all()) {
            calls += node.command().stats().calls();
        }
        return calls;
    }

    public List<Node> topLevel() {
        return listing().topLevel();
    }

    private Listing listing() {
        Listing sorted = listing;
        if (sorted == null) {
            List<Node> all =
                    new TreeMap<>(byName).values().stream().filter(this::isEnabled).toList();
            sorted =
                    new Listing(
                            all,
                            all.stream().filter(node -> !node.command().isSubcommand()).toList());
            listing = sorted;
        }
        return sorted;
    }

    private boolean isEnabled(Node node) {
        String name = node.command().name();
        int bar = name.indexOf('|');
        return !wordFor(bar < 0 ? name : name.substring(0, bar)).isEmpty();
    }

    /** As {@link #named}, but by the word that requests use. */
    public @Nullable Node calledAs(String name) {
        int bar = name.indexOf('|');
        Node node = findTopLevel(Request.of(bar < 0 ? name : name.substring(0, bar)));
        return node == null || bar < 0 ? node : named(node.command().name() + name.substring(bar));
    }

    /** Finds "get" or "config|get" by its own name, even if it is renamed or disabled. */
    public @Nullable Node named(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    /** Returns the command or subcommand that a request asks for, or null if there is none. */
    public @Nullable Command find(Request request) {
        Command command = plainNames.at(plainNames.slotOf(request));
        return command != null ? command : search(request);
    }

    /**
     * As {@link #find}, for a request that is looked up several times. The answer is kept as the
     * note of its first word, so the request must not then be given to another table.
     */
    public @Nullable Command findAndNote(Request request) {
        int slot = (int) request.note(0);
        if (slot == CommandNameIndex.NONE) {
            slot = plainNames.slotOf(request);
            request.setNote(0, slot);
        }
        Command command = plainNames.at(slot);
        return command != null ? command : search(request);
    }

    private @Nullable Command search(Request request) {
        Node node = findTopLevel(request);
        if (node == null) {
            return null;
        } else if (node.children().isEmpty() || request.count() == 1) {
            return node.command();
        }
        for (Node child : node.children()) {
            if (request.is(1, child.word())) {
                return child.command();
            }
        }
        return null;
    }

    /** Returns the error for a request that {@link #find} has no command for. */
    public CommandException unknown(Request request) {
        Node parent = findTopLevel(request);
        if (parent != null) {
            return CommandException.error(
                    "unknown subcommand '%s'. Try %s HELP."
                            .formatted(
                                    request.text(1, QUOTED_BYTES),
                                    parent.word().toUpperCase(Locale.ROOT)));
        }
        StringBuilder arguments = new StringBuilder();
        for (int i = 1; i < request.count() && arguments.length() < QUOTED_BYTES; i++) {
            String argument = request.text(i, QUOTED_BYTES - arguments.length());
            arguments.append('\'').append(argument).append("' ");
        }
        return CommandException.error(
                "unknown command '%s', with args beginning with: %s"
                        .formatted(request.text(0, QUOTED_BYTES), arguments));
    }

    private @Nullable Node findTopLevel(Request request) {
        for (int slot = slot(request.data(), request.offset(0), request.length(0));
                ;
                slot = (slot + 1) % SLOTS) {
            Node node = slots[slot];
            if (node == null || request.is(0, node.word())) {
                return node;
            }
        }
    }

    private static int slot(byte[] data, int start, int length) {
        int hash = 0;
        for (int i = Math.min(length, MAX_NAME_BYTES) - 1; i >= 0; i--) {
            hash = 31 * hash + (data[start + i] | 0x20);
        }
        return hash & (SLOTS - 1);
    }
}
