package dev.olivine.benchmarks.load;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** Zalando's images of clothes, as vectors to store and to look for, and the true answers. */
public final class FashionMnist {
    public static final int DIMENSION = 28 * 28;
    public static final int NEIGHBOURS = 10;

    private static final int HEADER_BYTES = 16;

    private final List<byte[]> images;
    private final List<byte[]> queries;
    private final List<float[]> directions;

    /** For each query that has been asked about, the distance of its last true neighbour. */
    private final float[] radii;

    /** Reads the first images of the training set to store, and of the test set as queries. */
    public FashionMnist(Path directory, int imageCount, int queryCount) throws IOException {
        images = read(directory.resolve("train-images-idx3-ubyte.gz"), imageCount);
        queries = read(directory.resolve("t10k-images-idx3-ubyte.gz"), queryCount);
        directions = images.stream().map(FashionMnist::direction).toList();
        radii = new float[queryCount];
    }

    /** Returns a stored image as little-endian floats. */
    public byte[] image(int index) {
        return floats(images.get(index));
    }

    /** Returns a query as little-endian floats. */
    public byte[] query(int index) {
        return floats(queries.get(index));
    }

    /** Returns whether an image is among the nearest to a query by cosine. */
    public boolean isNeighbour(int query, int image) {
        float[] direction = direction(queries.get(query));
        if (radii[query] == 0) {
            radii[query] = radius(direction);
        }
        return distance(direction, directions.get(image), radii[query]) <= radii[query];
    }

    private float radius(float[] query) {
        float[] nearest = new float[NEIGHBOURS];
        Arrays.fill(nearest, Float.MAX_VALUE);
        for (float[] image : directions) {
            float distance = distance(query, image, nearest[NEIGHBOURS - 1]);
            if (distance < nearest[NEIGHBOURS - 1]) {
                nearest[NEIGHBOURS - 1] = distance;
                Arrays.sort(nearest);
            }
        }
        return nearest[NEIGHBOURS - 1];
    }

    /** Returns the squared distance, or as much of it as exceeds a limit. */
    private static float distance(float[] a, float[] b, float limit) {
        float sum = 0;
        for (int i = 0; i < DIMENSION && sum <= limit; i++) {
            sum += (a[i] - b[i]) * (a[i] - b[i]);
        }
        return sum;
    }

    /** Returns an image at unit length, where distances are in the order of the cosines. */
    private static float[] direction(byte[] pixels) {
        double squares = 0;
        for (byte pixel : pixels) {
            squares += (pixel & 0xff) * (pixel & 0xff);
        }
        float[] direction = new float[DIMENSION];
        for (int i = 0; i < DIMENSION; i++) {
            direction[i] = (float) ((pixels[i] & 0xff) / Math.sqrt(squares));
        }
        return direction;
    }

    private static byte[] floats(byte[] pixels) {
        ByteBuffer vector = ByteBuffer.allocate(4 * DIMENSION).order(ByteOrder.LITTLE_ENDIAN);
        for (byte pixel : pixels) {
            vector.putFloat(pixel & 0xff);
        }
        return vector.array();
    }

    private static List<byte[]> read(Path file, int count) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            in.skipNBytes(HEADER_BYTES);
            List<byte[]> images = new ArrayList<>();
            while (images.size() < count) {
                images.add(in.readNBytes(DIMENSION));
            }
            return images;
        }
    }
}
