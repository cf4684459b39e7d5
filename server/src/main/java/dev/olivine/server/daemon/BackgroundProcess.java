package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;

/**
 * Implements {@code daemonize}. A JVM cannot fork, so the process that the user started runs a
 * second one with the same arguments, and ends once that serves. Until then it passes on what the
 * second prints, so that a start which fails has its message and its exit status.
 */
final class BackgroundProcess {
    private static final String VARIABLE = "OLIVINE_IN_BACKGROUND";
    private static final String READY = "olivine: detached";

    private BackgroundProcess() {}

    static boolean isThisOne() {
        return System.getenv(VARIABLE) != null;
    }

    /** Starts the server in the background, and returns the status for this process to end with. */
    static int start(List<String> shownArguments, HiddenSecrets secrets) throws IOException {
        ProcessBuilder builder = JvmCommand.withArguments(shownArguments);
        builder.environment().put(VARIABLE, "yes");
        Process server = secrets.start(builder);
        // The server has left the terminal, so Ctrl-C during a long load would not reach it.
        Runtime.getRuntime().addShutdownHook(new Thread(server::destroy, "olivine-signal"));
        try (BufferedReader output = server.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.equals(READY)) {
                    return 0;
                }
                System.err.println(line);
            }
        }
        return server.onExit().join().exitValue();
    }

    /** Lets the first process end. What this one prints from now on goes to /dev/null. */
    static void detach() {
        System.out.println(READY);
        System.out.close();
        System.err.close();
    }
}
