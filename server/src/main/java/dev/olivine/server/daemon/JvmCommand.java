package dev.olivine.server.daemon;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The command that runs another daemon, with the runtime, the JVM flags and the jar of this one.
 */
final class JvmCommand {
    private JvmCommand() {}

    /** The process's standard error is merged into its output. */
    static ProcessBuilder withArguments(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-jar", ClusterModule.ownJar().toString()));
        command.addAll(arguments);
        return new ProcessBuilder(command).redirectErrorStream(true);
    }
}
