package dev.olivine.it.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Reads the command line, and runs the sections. */
final class Benchmark {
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

    private static final List<Section> SECTIONS =
            List.of(
                    Workloads::strings,
                    Workloads::unpinned,
                    Workloads::suites,
                    Workloads::functions,
                    Workloads::collections,
                    Workloads::growth,
                    Workloads::applications,
                    Workloads::onDisk,
                    Footprints::start,
                    FiveMillionKeys::measure,
                    Footprints::smallCollections,
                    Flood::measure,
                    Cores::measure,
                    Replicated::measure);

    private Benchmark() {}

    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(Benchmark::killChildren));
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
                System.out.print(Chart.of(Files.readString(Path.of(words.next()))));
                return;
            } else if (flag.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (flag.equals("--rounds") && words.hasNext()) {
                rounds = parseRounds(words.next());
            } else {
                throw new IOException("cannot make sense of " + flag + "\n" + USAGE);
            }
        }
        Rig rig = new Rig(rounds, Pattern.compile(only), alone);
        System.out.print(rig.versions());
        for (Section section : SECTIONS) {
            section.measure(rig);
        }
        if (!rig.hasMatched()) {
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
