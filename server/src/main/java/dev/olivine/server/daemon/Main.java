package dev.olivine.server.daemon;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.Environment;
import dev.olivine.server.commands.connection.ConnectionCommands;
import dev.olivine.server.commands.info.BuildVersion;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.storage.UserData;

import java.io.IOException;
import java.util.List;
import java.util.Properties;

/** The daemon's entry point. */
public final class Main {
    private static final String HELP =
            """
            Usage: olivine [FILE] [--setting value ...]
                   olivine check DIR [--repair]
                   olivine restore DIR --until TIME --to NEWDIR
                   olivine cluster-demo [--port 7000] [--dir DIR] [--setting value ...]
                   olivine --help | --version

            Runs a Redis-compatible server. FILE is in HOCON, like olivine.conf, or in
            redis.conf syntax. Flags override it. OLIVINE_JAVA_OPTS adds flags for the JVM.

            check verifies the files of a data directory, and restore rebuilds its state at an
            earlier TIME, or at last-flush (see docs/operate/recovery.md). cluster-demo runs three
            local nodes of a cluster (see docs/operate/cluster.md).

            Examples:
              olivine --port 7000 --dir /var/lib/olivine
              olivine olivine.conf --maxmemory 2gb --appendfsync always

            Settings and their defaults (docs/reference/settings.md explains them):
            """;

    private Main() {}

    public static void main(String[] args) {
        List<String> arguments = List.of(args);
        if (asksFor(arguments, "--help", "-h")) {
            System.out.print(HELP + CommandLine.describe());
        } else if (asksFor(arguments, "--version", "-v")) {
            System.out.println(version());
        } else {
            // Not System.exit, which waits for a shutdown hook that may be waiting for this thread.
            Runtime.getRuntime().halt(run(arguments));
        }
    }

    /** Scripts and the test suites of clients choose features by the number after "v=". */
    private static String version() {
        return (isCalledAsRedis()
                        ? "Redis server v=%2$s (Olivine %1$s, on Java %3$s)"
                        : "Olivine %s v=%s (answers as that version of Redis, on Java %s)")
                .formatted(
                        BuildVersion.OLIVINE, ConnectionCommands.REDIS_VERSION, Runtime.version());
    }

    /** Whether the launcher was run through a link named redis-server or valkey-server. */
    private static boolean isCalledAsRedis() {
        return Boolean.getBoolean("olivine.calledAsRedis");
    }

    /**
     * Leaves one core for the threads that poll sockets, write the log and collect garbage, and for
     * any local client. A carrier thread that shares its core can be preempted while it holds shard
     * locks.
     */
    private static void spareOneCore() {
        int carriers = Math.max(Runtime.getRuntime().availableProcessors() - 1, 1);
        Properties jvm = System.getProperties();
        jvm.putIfAbsent("jdk.virtualThreadScheduler.parallelism", "" + carriers);
        // The JDK requires a power of two, and its own default is at most 32.
        jvm.putIfAbsent("jdk.readPollers", "" + Math.min(Integer.highestOneBit(carriers), 32));
    }

    private static boolean asksFor(List<String> arguments, String flag, String shortFlag) {
        return arguments.contains(flag) || arguments.equals(List.of(shortFlag));
    }

    private static int run(List<String> shown) {
        spareOneCore();
        Logging logging = Logging.install();
        try {
            HiddenSecrets secrets = HiddenSecrets.read();
            List<String> arguments = secrets.reveal(shown);
            if (ToolCommandLine.namesATool(arguments)) {
                return ToolCommandLine.run(arguments, Environment.system(), System.out::println)
                        ? 0
                        : 1;
            } else if (!arguments.isEmpty() && arguments.getFirst().equals("cluster-demo")) {
                return new ClusterDemo(shown.subList(1, shown.size()), secrets, System.out::println)
                                .run()
                        ? 0
                        : 1;
            }
            Settings settings =
                    isCalledAsRedis()
                            ? CommandLine.parseAsRedis(arguments)
                            : CommandLine.parse(arguments);
            logging.configure(settings);
            Systemd systemd = new Systemd(settings);
            if (BackgroundProcess.isThisOne()) {
                SystemCalls.startSession();
            } else if (settings.get(SettingCatalog.DAEMON.daemonize) && !systemd.supervises()) {
                return BackgroundProcess.start(shown, secrets);
            }
            new Daemon(settings, systemd).run();
            return 0;
        } catch (SettingsException e) {
            System.err.println("olivine: " + e.getMessage());
        } catch (IOException e) {
            System.err.println("olivine: " + logging.show(UserData.in(DataException.describe(e))));
        } finally {
            logging.finish();
        }
        return 1;
    }
}
