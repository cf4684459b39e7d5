package dev.olivine.persistence.backlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.persistence.backlog.ReplicationHistory.FormerId;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file that says which stream a backlog's blocks belong to. It is lines of text: the format,
 * the salt, the first offset, the current id, and each former id with its end.
 *
 * @param firstOffset where the backlog began. What the first block has before that is padding.
 */
record BacklogIndex(long salt, long firstOffset, ReplicationHistory history) {
    private static final String FORMAT = "olivine-backlog 1";
    private static final int MAX_BYTES = 4096;
    private static final Pattern HEAD =
            Pattern.compile(FORMAT + "\n(\\p{XDigit}{16})\n(\\d{1,18})\n(\\p{Alnum}{40})\n");
    private static final Pattern FORMER_ID = Pattern.compile("(\\p{Alnum}{40}) (\\d{1,18})\n");

    /** Returns null if the file is missing or is not in this format. */
    static @Nullable BacklogIndex read(Disk disk, Path file) throws IOException {
        String text = disk.exists(file) ? disk.peek(file, 0, MAX_BYTES) : "";
        Matcher head = HEAD.matcher(text);
        if (!head.lookingAt()) {
            return null;
        }
        List<FormerId> formerIds =
                FORMER_ID
                        .matcher(text.substring(head.end()))
                        .results()
                        .map(line -> new FormerId(line.group(1), Long.parseLong(line.group(2))))
                        .toList();
        return new BacklogIndex(
                HexFormat.fromHexDigitsToLong(head.group(1)),
                Long.parseLong(head.group(2)),
                new ReplicationHistory(head.group(3), formerIds));
    }

    void write(Disk disk, Path file) throws IOException {
        StringBuilder text = new StringBuilder(FORMAT).append('\n');
        text.append(HexFormat.of().toHexDigits(salt)).append('\n');
        text.append(firstOffset).append('\n').append(history.id()).append('\n');
        for (FormerId former : history.formerIds()) {
            text.append(former.id()).append(' ').append(former.endOffset()).append('\n');
        }
        AtomicFile.write(disk, file, out -> out.write(text.toString().getBytes(US_ASCII)));
    }
}
