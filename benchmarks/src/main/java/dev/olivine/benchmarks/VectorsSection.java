package dev.olivine.benchmarks;

import static dev.olivine.benchmarks.load.FashionMnist.NEIGHBOURS;

import dev.olivine.benchmarks.load.BinaryPipeline;
import dev.olivine.benchmarks.load.FashionMnist;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Olivine's HNSW index beside Redis's vector sets, both with their default graphs, and by cosine,
 * which is all that vector sets have. Each server is queried with the least EF at which it reaches
 * the recall, and returns only the names.
 */
final class VectorsSection {
    private static final int IMAGES = 20_000;
    private static final int QUERIES = 5_000;
    private static final int CHECKED_QUERIES = 500;
    private static final double RECALL = 0.95;
    private static final int MAX_EF = 64;

    private final FashionMnist data;
    private final Samples<Double> inserts = new Samples<>();
    private final Samples<Double> queries = new Samples<>();
    private final Samples<Double> recalls = new Samples<>();

    private VectorsSection(FashionMnist data) {
        this.data = data;
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        if (!setup.wants("Fashion-MNIST")) {
            return;
        }
        Path directory =
                Path.of(
                        System.getenv()
                                .getOrDefault(
                                        "FASHION_MNIST", "/usr/share/datasets/fashion-mnist"));
        if (!Files.isDirectory(directory)) {
            System.err.printf(
                    "vectors: skipped, since %s is missing. Install Debian's dataset-fashion-mnist,"
                            + " or set FASHION_MNIST to a directory with its .gz files.%n",
                    directory);
            return;
        }
        VectorsSection section = new VectorsSection(new FashionMnist(directory, IMAGES, QUERIES));
        List<ServerProduct> products = setup.olivineAnd(ServerProduct.REDIS);
        try (SideBySide both =
                new SideBySide(setup, products, CpuPinning.SERVERS_CORE, MeasuredServer.NO_AOF)) {
            for (int round = 0; round < setup.rounds; round++) {
                for (MeasuredServer server : BenchmarkSetup.inTurn(both.servers, round)) {
                    section.takeTurn(server, setup.millis(5000));
                }
            }
        }
        ResultTable table = new ResultTable("Fashion-MNIST, thousands per CPU second", products);
        table.add("Inserts", section.inserts, Target.ratioAtLeast(1));
        table.add("Queries for the nearest 10", section.queries, Target.ratioAtLeast(1.5));
        table.add("Their recall, in percent", section.recalls, Target.MORE);
        table.print();
    }

    private void takeTurn(MeasuredServer server, Duration warmUp)
            throws IOException, InterruptedException {
        try (Socket socket = server.connect()) {
            BinaryPipeline pipeline = new BinaryPipeline(socket);
            ServerProduct product = server.product;
            server.ask("FLUSHALL");
            if (product == ServerProduct.OLIVINE) {
                server.ask(
                        "FT.CREATE images SCHEMA v VECTOR HNSW 6 TYPE FLOAT32 DISTANCE_METRIC"
                                + " COSINE DIM "
                                + FashionMnist.DIMENSION);
            }
            CpuSnapshot before = server.cpu();
            pipeline.run(IMAGES, i -> insert(product, i));
            // A query waits until the index has taken in every write.
            pipeline.run(1, i -> query(product, i, NEIGHBOURS));
            inserts.add(product, IMAGES / server.cpu().secondsSince(before) / 1000);

            int ef = leastEf(pipeline, product);
            WarmUp.run(server, warmUp, () -> pipeline.run(QUERIES, i -> query(product, i, ef)));
            before = server.cpu();
            pipeline.run(QUERIES, i -> query(product, i, ef));
            queries.add(product, QUERIES / server.cpu().secondsSince(before) / 1000);
        }
    }

    private int leastEf(BinaryPipeline pipeline, ServerProduct product) throws IOException {
        for (int ef = NEIGHBOURS; ef <= MAX_EF; ef++) {
            double recall = recall(pipeline, product, ef);
            if (recall >= RECALL) {
                recalls.add(product, 100 * recall);
                System.err.println(product.title() + " reaches the recall with EF " + ef);
                return ef;
            }
        }
        throw new IOException(product.title() + " never reached a recall of " + RECALL);
    }

    private double recall(BinaryPipeline pipeline, ServerProduct product, int ef)
            throws IOException {
        List<List<String>> replies = pipeline.run(CHECKED_QUERIES, i -> query(product, i, ef));
        int hits = 0;
        for (int query = 0; query < CHECKED_QUERIES; query++) {
            for (String name : replies.get(query)) {
                hits += data.isNeighbour(query, Integer.parseInt(name)) ? 1 : 0;
            }
        }
        return (double) hits / (CHECKED_QUERIES * NEIGHBOURS);
    }

    private List<?> insert(ServerProduct product, int image) {
        return product == ServerProduct.OLIVINE
                ? List.of("HSET", image, "v", data.image(image))
                : List.of("VADD", "images", "FP32", data.image(image), image);
    }

    /** Redis takes less CPU for a query if it does not start a thread for it. */
    private List<?> query(ServerProduct product, int query, int ef) {
        byte[] vector = data.query(query);
        String knn = "*=>[KNN " + NEIGHBOURS + " @v $q EF_RUNTIME " + ef + "]";
        return product == ServerProduct.OLIVINE
                ? List.of(
                        "FT.SEARCH",
                        "images",
                        knn,
                        "NOCONTENT",
                        "PARAMS",
                        2,
                        "q",
                        vector,
                        "DIALECT",
                        2)
                : List.of(
                        "VSIM",
                        "images",
                        "FP32",
                        vector,
                        "COUNT",
                        NEIGHBOURS,
                        "EF",
                        ef,
                        "NOTHREAD");
    }
}
