package dev.olivine.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.Olivine;

import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The server that {@link OlivineTest} runs. It keeps nothing on disk unless {@code dir} is set. */
public final class OlivineServer {
    private static final String HOST = "127.0.0.1";

    private final TestClock clock;
    private final Olivine.Builder builder;
    private final int port;
    private final Map<String, String> initialSettings;
    private final List<String> initialUsers;
    private volatile Olivine store;

    OlivineServer(List<String> settings, boolean ticking) {
        clock = new TestClock(ticking);
        builder = Olivine.builder().clock(clock).port(0).set("bind", HOST);
        for (String setting : settings) {
            int space = setting.indexOf(' ');
            if (space < 1) {
                throw new IllegalArgumentException(
                        "A setting of @OlivineTest is a name, a space and a value, such as"
                                + " \"maxmemory 10mb\", but one is \""
                                + setting
                                + "\"");
            }
            builder.set(setting.substring(0, space), setting.substring(space + 1).strip());
        }
        store = builder.start();
        port = store.port();
        initialSettings = settings();
        initialUsers = texts("ACL", "LIST");
    }

    /** Returns the loopback address that the server listens on. */
    public String host() {
        return HOST;
    }

    /** Returns the port, which was free when the server started. */
    public int port() {
        return port;
    }

    /** Returns {@code redis://host:port}, with the password if the annotation sets one. */
    public URI uri() {
        String password = initialSettings.getOrDefault("requirepass", "");
        String login =
                password.isEmpty()
                        ? ""
                        : ":" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@";
        return URI.create("redis://" + login + HOST + ":" + port);
    }

    /** Returns the server's clock. */
    public TestClock clock() {
        return clock;
    }

    /** Returns the same data in process, to prepare or check it with no client. */
    public Olivine store() {
        return store;
    }

    /**
     * Undoes a test's changes to data, settings, users and the clock. Connections that the tests
     * share stay open.
     */
    synchronized void reset() {
        try {
            store.execute("PING");
        } catch (IllegalStateException _) { // The last test closed it, or sent SHUTDOWN.
            store.close();
            store = builder.port(port).start();
        }
        Map<String, String> now = settings();
        initialSettings.forEach(
                (name, value) -> {
                    // Skip "port": it is 0 at first, and the actual port after a restart.
                    if (!name.equals("port") && !value.equals(now.get(name))) {
                        store.execute("CONFIG", "SET", name, value);
                    }
                });
        restoreUsers();
        store.execute("FLUSHALL");
        store.execute("CONFIG", "RESETSTAT");
        clock.reset();
    }

    void stop() {
        store.close();
    }

    private void restoreUsers() {
        List<String> now = texts("ACL", "LIST");
        List<String> added = new ArrayList<>(texts("ACL", "USERS"));
        for (String line : initialUsers) {
            String[] words = line.split(" ", 3);
            added.remove(words[1]);
            if (!now.contains(line)) {
                String arguments = "SETUSER " + words[1] + " reset " + words[2];
                store.execute("ACL", (Object[]) arguments.split(" ", -1));
            }
        }
        added.forEach(name -> store.execute("ACL", "DELUSER", name));
        store.execute("ACL", "LOG", "RESET");
    }

    private List<String> texts(String command, Object... arguments) {
        List<?> reply = (List<?>) Objects.requireNonNull(store.executeText(command, arguments));
        return reply.stream().map(String::valueOf).toList();
    }

    private Map<String, String> settings() {
        List<String> pairs = texts("CONFIG", "GET", "*");
        Map<String, String> settings = new HashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            settings.put(pairs.get(i), pairs.get(i + 1));
        }
        return settings;
    }
}
