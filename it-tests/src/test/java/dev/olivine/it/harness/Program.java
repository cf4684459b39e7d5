package dev.olivine.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;

/** A process that a test started, with its output kept in files. */
public final class Program {
    private final Process process;
    private final String commandLine;
    private final Path stdout;
    private final Path stderr;

    Program(ProcessBuilder builder, Path outputDirectory) {
        commandLine = String.join(" ", builder.command());
        stdout = Io.get(() -> Files.createTempFile(outputDirectory, "stdout", ".txt"));
        stderr = Io.get(() -> Files.createTempFile(outputDirectory, "stderr", ".txt"));
        builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile());
        process = Io.get(builder::start);
        Io.run(process.getOutputStream()::close);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for the process to end. */
    public int exitCode() {
        Await.until("this exits: " + commandLine, () -> !process.isAlive());
        return process.exitValue();
    }

    /** Sends SIGTERM, and returns the exit code. */
    public int terminate() {
        process.destroy();
        return exitCode();
    }

    /** Sends a signal that Java has no method for, such as HUP. */
    public void signal(String name) {
        ProcessBuilder kill = new ProcessBuilder("bash", "-c", "kill -" + name + " " + pid());
        Io.get(kill::start).onExit().join();
    }

    /** Sends SIGKILL, and waits until the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public String stdout() {
        return Io.get(() -> Files.readString(stdout, ISO_8859_1));
    }

    public String stderr() {
        return Io.get(() -> Files.readString(stderr, ISO_8859_1));
    }

    @Override
    public String toString() {
        return "$ " + commandLine + "\n" + stdout() + stderr();
    }
}
