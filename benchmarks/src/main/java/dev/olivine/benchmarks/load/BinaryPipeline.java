package dev.olivine.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Sends requests that hold binary data, and keeps their replies' strings, which must be lines. */
public final class BinaryPipeline {
    private static final int DEPTH = 16;

    private final OutputStream out;
    private final BufferedReader in;

    public BinaryPipeline(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    }

    /** Sends numbered requests, whose words are arrays of bytes or else are sent as their text. */
    public List<List<String>> run(int count, IntFunction<List<?>> requests) throws IOException {
        List<List<String>> replies = new ArrayList<>();
        while (replies.size() < count) {
            int end = Math.min(count, replies.size() + DEPTH);
            for (int i = replies.size(); i < end; i++) {
                write(requests.apply(i));
            }
            out.flush();
            while (replies.size() < end) {
                replies.add(read(new ArrayList<>()));
            }
        }
        return replies;
    }

    private void write(List<?> words) throws IOException {
        writeLine("*" + words.size());
        for (Object word : words) {
            byte[] bytes =
                    word instanceof byte[] binary ? binary : word.toString().getBytes(ISO_8859_1);
            writeLine("$" + bytes.length);
            out.write(bytes);
            writeLine("");
        }
    }

    private void writeLine(String line) throws IOException {
        out.write((line + "\r\n").getBytes(ISO_8859_1));
    }

    private List<String> read(List<String> strings) throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new EOFException("the server hung up");
        } else if (line.startsWith("-")) {
            throw new IOException("the server answered " + line);
        } else if (line.startsWith("$") && !line.equals("$-1")) {
            strings.add(in.readLine());
        } else if (line.startsWith("*")) {
            for (int left = Integer.parseInt(line.substring(1)); left > 0; left--) {
                read(strings);
            }
        }
        return strings;
    }
}
