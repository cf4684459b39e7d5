package dev.olivine.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Reads the command line, and runs the sections. */
final class BenchmarkMain {
    private static final String USAGE =
            """
            Usage: bin/benchmark [--rounds N] [--only REGEX] [--alone]
                   bin/benchmark --chart FILE

            Measures Olivine and its peers in turns, and prints Markdown tables with the medians of
            N rounds (5). --only picks by "section: row", as in 'strings', 'suite: L' or 'BullMQ'.
            --alone leaves the peers out. --chart draws the rates in a file of such tables as SVG.

            Sections: strings, unpinned, default suite, random suite, functions, collections,
            keys, connections, applications, on disk, start, five million, small collections,
            flood, cores, cluster.

            It needs Linux, two idle cores, and the peers in $OLIVINE_PEERS (default .peers): see
            bin/install-peers --all.
            """;

    private static final List<BenchmarkSection> SECTIONS =
            List.of(
                    RateSections::strings,
                    RateSections::unpinned,
                    RateSections::suites,
                    RateSections::functions,
                    RateSections::collections,
                    RateSections::growth,
                    RateSections::applications,
                    RateSections::onDisk,
                    FootprintSections::start,
                    FiveMillionKeysSection::measure,
                    FootprintSections::smallCollections,
                    FloodSection::measure,
                    CoreScalingSection::measure,
                    ReplicationSection::measure);

    private BenchmarkMain() {}

    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(BenchmarkMain::killChildren));
        try {
            run(List.of(args));
        } catch (IOException | PatternSyntaxException e) {
            System.err.println("benchmark: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void run(List<String> arguments) throws IOException, InterruptedException {
        int rounds = 5;
        String only = "";
        boolean alone = false;
        for (var words = arguments.iterator(); words.hasNext(); ) {
            String flag = words.next();
            if (flag.equals("--help")) {
                System.out.print(USAGE);
                return;
            } else if (flag.equals("--alone")) {
                alone = true;
            } else if (flag.equals("--chart") && words.hasNext()) {
                System.out.print(RateChart.of(Files.readString(Path.of(words.next()))));
                return;
            } else if (flag.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (flag.equals("--rounds") && words.hasNext()) {
                rounds = parseRounds(words.next());
            } else {
                throw new IOException("cannot make sense of " + flag + "\n" + USAGE);
            }
        }
        BenchmarkSetup setup = new BenchmarkSetup(rounds, Pattern.compile(only), alone);
        System.out.print(setup.versions());
        for (BenchmarkSection section : SECTIONS) {
            section.measure(setup);
        }
        if (!setup.hasMatched()) {
            throw new IOException("no row matches '" + only + "'");
        }
    }

    private static int parseRounds(String text) throws IOException {
        if (!text.matches("[1-9]\\d{0,3}")) {
            throw new IOException("--rounds takes a number from 1 to 9999");
        }
        return Integer.parseInt(text);
    }

    private static void killChildren() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
}
