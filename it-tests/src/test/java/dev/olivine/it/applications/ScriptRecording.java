package dev.olivine.it.applications;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.ServerProcess;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What an application has sent to a server, as a list of EVAL requests that can be run again
 * elsewhere. Each script gets a first line that hides the clock from it, so two servers must give
 * the same replies and end with the same data.
 */
final class ScriptRecording {
    /**
     * Nothing expires, the time stands still, a stream's entries are numbered, and a hash's fields
     * are sorted.
     */
    private static final String WITHOUT_CLOCK =
            """
            local real = redis
            local function timeless(run)
              return function(name, ...)
                local command, words = name:lower(), {...}
                if command == 'time' then return {'1700000000', '0'} end
                if command:find('^p?expire') or command:find('setex$') then words[2] = 4e12 end
                for i, word in ipairs(words) do
                  if command == 'xadd' and word == '*' then words[i] = '1-*' end
                  if command == 'set' and tostring(word):lower() == 'px' then words[i + 1] = 4e12 end
                end
                local reply = run(name, unpack(words))
                if command == 'hgetall' then
                  local names, values = {}, {}
                  for i = 1, #reply, 2 do names[#names + 1], values[reply[i]] = reply[i], reply[i + 1] end
                  table.sort(names)
                  for i, field in ipairs(names) do reply[2 * i - 1], reply[2 * i] = field, values[field] end
                end
                return command:find('^p?ttl$') and math.min(reply, 1000) or reply
              end
            end
            local redis = setmetatable(
                {call = timeless(real.call), pcall = timeless(real.pcall)}, {__index = real});
            """
                    .replace('\n', ' ');

    /** The reply of any other command is dropped, since it may describe the server. */
    private static final String OTHER_COMMAND = WITHOUT_CLOCK + "redis.pcall(unpack(ARGV))";

    private static final String END = "the end of the recording";

    private final Client client;
    private final Map<String, String> sourcesByDigest = new HashMap<>();
    private final List<List<String>> requests = new ArrayList<>();

    private ScriptRecording(Client client) {
        this.client = client;
    }

    /** Runs an application against a server, and returns its requests in the order they ran. */
    static List<List<String>> of(ServerProcess server, Runnable application) {
        ScriptRecording recording = new ScriptRecording(server.connect());
        try (Client monitor = server.connect()) {
            monitor.call("MONITOR");
            application.run();
            recording.client.call("ECHO", END);
            for (ParsedReply line = monitor.read();
                    !line.text().contains(END);
                    line = monitor.read()) {
                int wordsStart = line.text().indexOf('"');
                if (!line.text().substring(0, wordsStart).endsWith(" lua] ")) {
                    recording.add(unquote(line.text(), wordsStart));
                }
            }
        }
        return recording.requests;
    }

    private void add(List<String> words) {
        List<String> rest = words.subList(Math.min(2, words.size()), words.size());
        switch (words.getFirst().toLowerCase(Locale.ROOT)) {
            case "script" -> rest.forEach(this::remember);
            case "eval", "eval_ro" -> {
                remember(words.get(1));
                addScript(words.get(1), rest);
            }
            case "evalsha", "evalsha_ro" -> {
                // A client may try a digest first, and send the source after NOSCRIPT.
                String source = sourcesByDigest.get(words.get(1));
                if (source != null) {
                    addScript(source, rest);
                }
            }
            default -> addRequest(List.of("EVAL", OTHER_COMMAND, "0"), words);
        }
    }

    private void remember(String source) {
        if (!sourcesByDigest.containsValue(source)) {
            sourcesByDigest.put(client.attempt("SCRIPT", "LOAD", source).text(), source);
        }
    }

    private void addScript(String source, List<String> arguments) {
        addRequest(List.of("EVAL", WITHOUT_CLOCK + source), arguments);
    }

    private void addRequest(List<String> start, List<String> rest) {
        List<String> request = new ArrayList<>(start);
        request.addAll(rest);
        requests.add(request);
    }

    /** Reads MONITOR's words, which are in double quotes with C's escapes. */
    private static List<String> unquote(String line, int from) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        for (int at = from + 1; at < line.length(); at++) {
            char c = line.charAt(at);
            if (c == '"') {
                words.add(word.toString());
                word.setLength(0);
                at += " \"".length();
            } else if (c != '\\') {
                word.append(c);
            } else if (line.charAt(++at) == 'x') {
                word.append((char) HexFormat.fromHexDigits(line, at + 1, at + 3));
                at += 2;
            } else {
                word.append("\n\r\t\7\b\"\\".charAt("nrtab\"\\".indexOf(line.charAt(at))));
            }
        }
        return words;
    }
}
