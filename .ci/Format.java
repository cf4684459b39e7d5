import com.google.googlejavaformat.java.Main;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Checks ({@code check}) or rewrites ({@code apply}) the layout of every Java source file. */
final class Format {
    private Format() {}

    public static void main(String[] mode) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("--aosp"));
        if (mode[0].equals("apply")) {
            arguments.add("--replace");
        } else {
            arguments.addAll(List.of("--dry-run", "--set-exit-if-changed"));
        }
        String glob = "glob:{*/src/**,extensions/*/src/**,.ci/*}.java";
        var sources = Path.of("").getFileSystem().getPathMatcher(glob);
        try (Stream<Path> tree = Files.walk(Path.of(""))) {
            tree.filter(sources::matches).map(Path::toString).forEach(arguments::add);
        }
        Main.main(arguments.toArray(String[]::new));
    }
}
