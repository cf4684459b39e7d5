package dev.olivine.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command with placeholders, which the top of {@code workloads.txt} describes. */
final class RequestTemplate {
    private static final Pattern WORD = Pattern.compile("(?:<[^<>]+>|\\S)+");
    private static final Pattern PART = Pattern.compile("<([^<>]+)>|[^<]+|<");
    private static final Pattern REPEAT = Pattern.compile("<repeat (\\d+)>");
    private static final Pattern PLACEHOLDER =
            Pattern.compile("([a-z]*) ?(?:(-?\\d+)(?:\\.\\.(-?\\d+))?)?");

    /** Words, each a list of parts, that are written some times over. */
    private record WordGroup(int times, List<List<Consumer<RequestWriter>>> words) {}

    private final String text;
    private final List<WordGroup> groups = new ArrayList<>();
    private final int wordCount;

    RequestTemplate(String text) {
        this.text = text;
        groups.add(new WordGroup(1, new ArrayList<>()));
        for (String word : WORD.matcher(text).results().map(MatchResult::group).toList()) {
            Matcher repeat = REPEAT.matcher(word);
            if (repeat.matches()) {
                groups.add(new WordGroup(Integer.parseInt(repeat.group(1)), new ArrayList<>()));
            } else if (word.equals("<end>")) {
                groups.add(new WordGroup(1, new ArrayList<>()));
            } else {
                groups.getLast()
                        .words()
                        .add(PART.matcher(word).results().map(RequestTemplate::part).toList());
            }
        }
        wordCount = groups.stream().mapToInt(group -> group.times() * group.words().size()).sum();
    }

    boolean usesKeyNumber() {
        return text.contains("<k>") || text.contains("<k ");
    }

    void write(RequestWriter out) {
        out.beginRequest(wordCount);
        for (WordGroup group : groups) {
            for (out.repetition = 0; out.repetition < group.times(); out.repetition++) {
                for (List<Consumer<RequestWriter>> word : group.words()) {
                    for (Consumer<RequestWriter> part : word) {
                        part.accept(out);
                    }
                    out.endWord();
                }
            }
        }
    }

    @Override
    public String toString() {
        return text;
    }

    private static Consumer<RequestWriter> part(MatchResult part) {
        String placeholder = part.group(1);
        if (placeholder == null) {
            String literal = part.group();
            return out -> out.append(literal);
        } else if (placeholder.startsWith("hex ")) {
            String bytes =
                    new String(HexFormat.of().parseHex(placeholder.substring(4)), ISO_8859_1);
            return out -> out.append(bytes);
        } else if (placeholder.startsWith("source ")) {
            String source = LuaSources.source(placeholder.substring("source ".length()));
            return out -> out.append(source);
        } else if (placeholder.startsWith("sha ")) {
            String sha = LuaSources.sha(placeholder.substring("sha ".length()));
            return out -> out.append(sha);
        }
        Matcher parsed = PLACEHOLDER.matcher(placeholder);
        if (!parsed.matches()) {
            throw new IllegalArgumentException("unknown placeholder " + part.group());
        }
        int low = parsed.group(2) == null ? 0 : Integer.parseInt(parsed.group(2));
        int high = parsed.group(3) == null ? low : Integer.parseInt(parsed.group(3));
        return switch (parsed.group(1)) {
            case "k" -> out -> out.appendNumber(out.key, low);
            case "any" -> out -> out.appendNumber(out.random.nextInt(out.keys), low);
            case "n" -> out -> out.appendNumber(out.passNumber, low);
            case "i" -> out -> out.appendNumber(out.repetition, low);
            case "client" -> out -> out.appendNumber(out.client, low);
            case "" -> out -> out.appendNumber(out.random.nextInt(low, high + 1), 0);
            case "text" -> out -> out.appendText(out.random.nextInt(low, high + 1));
            default -> throw new IllegalArgumentException("unknown placeholder " + part.group());
        };
    }
}
