package dev.olivine.json.value;

import static dev.olivine.json.RandomJson.parse;
import static dev.olivine.json.RandomJson.text;
import static dev.olivine.json.RandomJson.utf8;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.json.RandomJson;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class JsonEditorTest {
    private final Random random = new Random(1);
    private final RandomJson json = new RandomJson(random);
    private long allocatedBytes;
    private final JsonEditor editor = new JsonEditor(bytes -> allocatedBytes += bytes);

    @Test
    void anArrayFollowsAListAsItGrowsAndShrinks() {
        List<String> model = new ArrayList<>();
        JsonValue array = parse("[]");
        for (int step = 0; step < 3_000; step++) {
            boolean grows = step % 1_000 < 700;
            int from = random.nextInt(model.size() + 1);
            int to = Math.min(from + random.nextInt(grows ? 2 : 200), model.size());
            List<String> added =
                    Stream.generate(() -> json.value(0))
                            .limit(random.nextInt(grows ? 16 : 2))
                            .toList();
            array = editor.splice(array, from, to, added.stream().map(RandomJson::parse).toList());
            model.subList(from, to).clear();
            model.addAll(from, added);
            assertThat(array.size()).isEqualTo(model.size());
            if (from < model.size()) {
                assertThat(text(array.element(from))).isEqualTo(model.get(from));
            }
            if (step % 50 == 0) {
                assertThat(text(array)).isEqualTo("[" + String.join(",", model) + "]");
            }
        }
    }

    /** The versions share one index, to which each adds names that the others must not find. */
    @Test
    void versionsOfAnObjectChangeApartAndKeepTheirOrder() {
        List<JsonValue> objects = new ArrayList<>(Collections.nCopies(3, parse("{}")));
        List<Map<String, String>> models = new ArrayList<>();
        objects.forEach(object -> models.add(new LinkedHashMap<>()));
        for (int step = 0; step < 40_000; step++) {
            int version = random.nextInt(3);
            Map<String, String> model = models.get(version);
            String name =
                    "n".repeat(random.nextInt(99) == 0 ? 1_200 : 1)
                            + random.nextInt(step < 20_000 ? 900 : 24);
            JsonValue found = objects.get(version).member(utf8(name));
            assertThat(found == null ? null : text(found)).isEqualTo(model.get(name));
            if (random.nextInt(step / 8_000 % 2 == 0 ? 4 : 1) == 0 && !model.isEmpty()) {
                String gone =
                        model.keySet().stream()
                                .skip(random.nextInt(model.size()))
                                .findFirst()
                                .orElseThrow();
                model.remove(gone);
                objects.set(version, editor.remove(objects.get(version), utf8(gone)));
            } else {
                model.put(name, json.value(0));
                objects.set(
                        version,
                        editor.put(objects.get(version), utf8(name), parse(model.get(name))));
            }
            if (step % 250 == 0) {
                assertThat(text(objects.get(version)))
                        .isEqualTo(
                                model.entrySet().stream()
                                        .map(e -> '"' + e.getKey() + "\":" + e.getValue())
                                        .collect(Collectors.joining(",", "{", "}")));
                objects.set((version + 1) % 3, objects.get(version));
                models.set((version + 1) % 3, new LinkedHashMap<>(model));
            }
        }
    }

    @Test
    void anEditOfALargeContainerAllocatesAFewKilobytes() {
        JsonValue object =
                parse(
                        IntStream.range(0, 100_000)
                                .mapToObj(i -> "\"k" + i + "\":" + i)
                                .collect(Collectors.joining(",", "{", "}")));
        JsonValue array = parse("[" + "12345,".repeat(200_000) + "0]");
        List<Supplier<JsonValue>> edits =
                List.of(
                        () -> editor.put(object, utf8("k500"), parse("true")),
                        () -> editor.put(object, utf8("new"), array),
                        () -> editor.remove(object, utf8("k7")),
                        () -> editor.splice(array, 0, 0, List.of(object)),
                        () -> editor.splice(array, 10, 190_000, List.of()));
        for (Supplier<JsonValue> edit : edits) {
            allocatedBytes = 0;
            assertThat(edit.get().size()).isPositive();
            assertThat(allocatedBytes).isBetween(1L, 4_096L);
        }
    }

    @Test
    void aValueTakesAboutAsMuchAsItsTextAndGivesThatBack() {
        String users =
                IntStream.range(0, 2_000)
                        .mapToObj(
                                i ->
                                        "{\"id\":"
                                                + i
                                                + ",\"name\":\"user "
                                                + i
                                                + "\",\"score\":"
                                                + i
                                                + ".25,\"admin\":false}")
                        .collect(Collectors.joining(",", "[", "]"));
        JsonValue array = parse(users);
        assertThat(array.heapBytes()).isBetween(users.length() / 2L, (long) users.length());
        assertThat(editor.splice(array, 1, 2_000, List.of()).heapBytes())
                .isEqualTo(array.element(0).heapBytes() + 4);
    }

    @Test
    void aCopyOfASmallDocumentKeepsItsValue() {
        JsonDocument document = new JsonDocument(parse("[1]"));
        JsonDocument copy = document.copy();
        document.replace(parse("[2]"), 0);
        assertThat(text(copy.root())).isEqualTo("[1]");
    }
}
