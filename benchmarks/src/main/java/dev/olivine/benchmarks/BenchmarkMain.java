package dev.olivine.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Reads the command line, and runs the sections. */
final class BenchmarkMain {
    private static final String USAGE =
            """
            Usage: bin/benchmark [SECTION...] [--only REGEX] [--rounds N] [--longer N] [--alone]
                   bin/benchmark jmh [JMH's arguments]

            Measures Olivine and its peers in turns, and prints Markdown tables with each target.

              --only REGEX  only the rows whose names contain a match
              --rounds N    print the medians of N turns (3)
              --longer N    make turns N times as long, and repeat N times what needs new servers (1)
              --alone       leave the peers out

            It needs Linux, two idle cores, and the peers in $OLIVINE_PEERS (default .peers): see
            bin/install-peers --all. With no section named, it runs those marked with a star.

            """;

    /** Measures the rows that the setup wants, and prints its tables. */
    private interface SectionBody {
        void measure(BenchmarkSetup setup) throws IOException, InterruptedException;
    }

    private record BenchmarkSection(String name, SectionBody body, String about) {}

    private static final List<BenchmarkSection> BY_DEFAULT =
            List.of(
                    new BenchmarkSection(
                            "clients", ClientsSection::measure, "GET and SET with short pipelines"),
                    new BenchmarkSection(
                            "workloads",
                            WorkloadSections::workloads,
                            "everyday workloads at depth 100"),
                    new BenchmarkSection(
                            "suite", SuiteSection::measure, "the tests of valkey-benchmark"),
                    new BenchmarkSection(
                            "commands", WorkloadSections::commands, "every other command"),
                    new BenchmarkSection(
                            "disk", WorkloadSections::onDisk, "values on disk, beside Kvrocks"),
                    new BenchmarkSection(
                            "start", StartSection::measure, "a new server's first five seconds"),
                    new BenchmarkSection(
                            "growth",
                            GrowthSection::measure,
                            "waits while the table grows or the log is rewritten"),
                    new BenchmarkSection(
                            "memory",
                            MemorySection::measure,
                            "RSS and restarts with millions of keys"),
                    new BenchmarkSection(
                            "replication",
                            ReplicationSection::measure,
                            "a full sync, and writes with a replica, beside Valkey"),
                    new BenchmarkSection(
                            "threads",
                            InProcessSections::threads,
                            "two threads over one, with no sockets"),
                    new BenchmarkSection(
                            "embedded", InProcessSections::embedded, "the embedded API"));

    private static final List<BenchmarkSection> ON_REQUEST =
            List.of(
                    new BenchmarkSection(
                            "scripts", ScriptsSection::measure, "scripts, functions and BullMQ"),
                    new BenchmarkSection(
                            "json", WorkloadSections::json, "JSON, beside Kvrocks and hashes"),
                    new BenchmarkSection(
                            "vectors",
                            VectorsSection::measure,
                            "nearest neighbours, beside Redis's vector sets"),
                    new BenchmarkSection(
                            "flood", FloodSection::measure, "a lone client beside greedy ones"),
                    new BenchmarkSection(
                            "cluster",
                            ClusterSection::measure,
                            "three nodes beside Valkey with replicas"));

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
        List<BenchmarkSection> sections = new ArrayList<>();
        int rounds = 3;
        int longer = 1;
        String only = "";
        boolean alone = false;
        for (var words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.equals("--help")) {
                printUsage();
                return;
            } else if (word.equals("--alone")) {
                alone = true;
            } else if (word.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (word.equals("--rounds") && words.hasNext()) {
                rounds = parseCount(word, words.next());
            } else if (word.equals("--longer") && words.hasNext()) {
                longer = parseCount(word, words.next());
            } else {
                sections.add(sectionNamed(word));
            }
        }
        try (BenchmarkSetup setup =
                new BenchmarkSetup(rounds, longer, Pattern.compile(only), alone)) {
            System.out.print(setup.versions());
            for (BenchmarkSection section : sections.isEmpty() ? BY_DEFAULT : sections) {
                long start = System.nanoTime();
                try {
                    section.body().measure(setup);
                } catch (IOException e) {
                    System.err.println(section.name() + ": " + e.getMessage());
                    setup.noteFailure(section.name());
                }
                System.err.printf(
                        "%s took %.0f s%n", section.name(), (System.nanoTime() - start) / 1e9);
            }
            setup.checkOutcome();
        }
    }

    private static BenchmarkSection sectionNamed(String name) throws IOException {
        return Stream.concat(BY_DEFAULT.stream(), ON_REQUEST.stream())
                .filter(section -> section.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new IOException("cannot make sense of " + name + "; try --help"));
    }

    private static void printUsage() {
        System.out.print(USAGE);
        BY_DEFAULT.forEach(each -> System.out.printf("* %-13s%s%n", each.name(), each.about()));
        ON_REQUEST.forEach(each -> System.out.printf("  %-13s%s%n", each.name(), each.about()));
    }

    private static int parseCount(String flag, String text) throws IOException {
        if (!text.matches("[1-9]\\d{0,2}")) {
            throw new IOException(flag + " takes a number from 1 to 999");
        }
        return Integer.parseInt(text);
    }

    private static void killChildren() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
}
