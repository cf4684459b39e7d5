package dev.olivine.junit;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import javax.tools.ToolProvider;

/**
 * Compiles each {@code java} block of the manual, and runs it in an empty directory, in a JVM with
 * no flag and no logging back end.
 *
 * <p>A block with {@code @Test} is a whole test class, and JUnit runs it. Any other is the body of
 * a method, which has {@code java.base} and {@code dev.olivine} imported, and an empty durable
 * store named {@code db}. A comment {@code // prints TEXT} says that the next line of output is
 * that text.
 */
class ExamplesTest {
    private static final List<String> PAGES =
            List.of("README.md", "docs/start/embedding.md", "docs/start/junit.md");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\\n(.*?)^ *```$");
    private static final Pattern CLASS = Pattern.compile("(?m)^(?:public |final )*class (\\w+)");
    private static final Pattern PRINTS = Pattern.compile("// prints (.*)");

    static List<Named<String>> examples() throws IOException {
        List<Named<String>> examples = new ArrayList<>();
        for (String page : PAGES) {
            String text = Files.readString(Path.of("..", page));
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                long line = text.substring(0, block.start()).lines().count() + 1;
                examples.add(Named.of(page + ":" + line, block.group(1)));
            }
        }
        return examples;
    }

    @ParameterizedTest
    @MethodSource("examples")
    void anExampleRunsAndPrintsWhatItSays(String code, @TempDir Path directory) throws Exception {
        Matcher declared = CLASS.matcher(code);
        List<String> output;
        if (code.contains("@Test") && declared.find()) {
            compile(directory, declared.group(1), code);
            output = run(directory, Runs.class.getName(), declared.group(1));
        } else {
            compile(directory, "Example", program(code));
            output = run(directory, "Example");
        }
        List<String> promised =
                PRINTS.matcher(code).results().map(match -> match.group(1)).toList();
        assertThat(output.stream().limit(promised.size())).isEqualTo(promised);
    }

    private static String program(String code) {
        return """
        import module java.base;
        import dev.olivine.*;
        %s
        class Example {
            static Olivine db = Olivine.open(Path.of("example"));

            public static void main(String[] args) throws Exception {
        %s
                Example.db.close();
            }
        }
        """
                .formatted(lines(code, true), lines(code, false));
    }

    private static String lines(String code, boolean imports) {
        return code.lines()
                .filter(line -> line.startsWith("import ") == imports)
                .collect(joining("\n"));
    }

    private static void compile(Path directory, String name, String source) throws IOException {
        Path file = Files.writeString(directory.resolve(name + ".java"), source);
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status =
                ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                messages,
                                messages,
                                "-proc:none",
                                "-cp",
                                classPath(directory),
                                file.toString());
        assertThat(status).as(messages.toString(UTF_8)).isZero();
    }

    private static List<String> run(Path directory, String... arguments) throws Exception {
        Path out = directory.resolve("out.txt");
        Path err = directory.resolve("err.txt");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-cp", classPath(directory)));
        command.addAll(List.of(arguments));
        Process child =
                new ProcessBuilder(command)
                        .directory(directory.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
        try {
            assertThat(child.waitFor(2, TimeUnit.MINUTES)).as("it ends").isTrue();
            assertThat(child.exitValue()).as(Files.readString(err)).isZero();
            return Files.readAllLines(out);
        } finally {
            child.destroyForcibly();
        }
    }

    private static String classPath(Path directory) {
        return directory + File.pathSeparator + System.getProperty("java.class.path");
    }
}
