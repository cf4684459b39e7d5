package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AppendLanesTest {
    private static final int WRITERS = 6;
    private static final int UNITS = 3000;

    /** Stands for a shard: its units are numbered in the order in which they held it. */
    private static final class Stripe {
        final List<Long> positions = new ArrayList<>(List.of(0L));
    }

    private final AppendLanes lanes = new AppendLanes(4, () -> {});
    private final List<Stripe> stripes = Stream.generate(Stripe::new).limit(5).toList();

    @TempDir Path directory;

    @Test
    void unitsOfOneShardOrOneClientAreWrittenInTheirOrderAndDatabase() throws Exception {
        var writers =
                CompletableFuture.allOf(
                        IntStream.range(0, WRITERS)
                                .mapToObj(
                                        id ->
                                                CompletableFuture.runAsync(
                                                        () -> write(id),
                                                        task -> new Thread(task).start()))
                                .toArray(CompletableFuture<?>[]::new));
        List<List<int[]>> frames = new ArrayList<>();
        List<Long> frameEnds = new ArrayList<>(List.of(0L));
        for (boolean last = false; !last; ) {
            last = writers.isDone();
            PendingFrame taken = lanes.takeFrame(null, false);
            if (taken.size() > 0) {
                frames.add(unitsIn(taken.inOrder()));
                frameEnds.add(taken.position);
            }
            lanes.recycle(taken);
        }
        writers.join();

        int[] ofStripe = new int[stripes.size()];
        int[] ofWriter = new int[WRITERS];
        for (int frame = 0; frame < frames.size(); frame++) {
            for (int[] unit : frames.get(frame)) {
                assertThat(unit[1]).isEqualTo(++ofStripe[unit[0]]);
                assertThat(unit[3]).isEqualTo(++ofWriter[unit[2]]);
                assertThat(stripes.get(unit[0]).positions.get(unit[1]))
                        .isBetween(frameEnds.get(frame) + 1, frameEnds.get(frame + 1));
            }
        }
        assertThat(ofWriter).containsOnly(UNITS);
    }

    @Test
    void droppedUnitsStillGetRisingPositions() {
        Effects effects = new Effects();
        effects.add(0, Request.of("DEL", "k"));
        long kept = lanes.append(effects, false);
        lanes.drop(true);
        assertThat(lanes.append(effects, false)).isGreaterThan(kept).isEqualTo(lanes.tail());
        assertThat(lanes.size()).isZero();
    }

    private void write(int id) {
        Random random = new Random(id);
        Effects effects = new Effects();
        long last = 0;
        for (int i = 1; i <= UNITS; i++) {
            int index = random.nextInt(stripes.size());
            Stripe stripe = stripes.get(index);
            String padding = "x".repeat(random.nextInt(random.nextInt(500) == 0 ? 400_000 : 50));
            synchronized (stripe) {
                String name = "%d %d %d %d".formatted(index, stripe.positions.size(), id, i);
                effects.add(index % 3, Bytes.of("SET"), Bytes.of(name), Bytes.of(padding));
                effects.follow(Math.max(last, stripe.positions.getLast()));
                last = lanes.append(effects, false);
                stripe.positions.add(last);
            }
            effects.clear();
        }
    }

    private List<int[]> unitsIn(FrameBuffer frame) throws IOException {
        Path file = Files.write(directory.resolve("frame"), new byte[0]);
        try (DiskFile out = new SystemDisk().open(file)) {
            frame.writeTo(out, 0, new FrameFormat(1), 0);
        }
        List<int[]> units = new ArrayList<>();
        int database = -1;
        String[] lines = Files.readString(file, ISO_8859_1).split("\r\n", -1);
        for (int i = 0; i < lines.length; i++) {
            if (lines[i].equals("SELECT")) {
                database = Integer.parseInt(lines[i + 2]);
            } else if (lines[i].equals("SET")) {
                int[] unit =
                        Stream.of(lines[i + 2].split(" ")).mapToInt(Integer::parseInt).toArray();
                assertThat(database).isEqualTo(unit[0] % 3);
                assertThat(lines[i + 3] + lines[i + 4].replace("x", ""))
                        .isEqualTo("$" + lines[i + 4].length());
                units.add(unit);
            }
        }
        return units;
    }
}
