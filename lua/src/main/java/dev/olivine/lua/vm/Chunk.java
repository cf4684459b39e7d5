package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.HeapObject;

/** What the functions that were compiled from one source share: its name, and their size. */
public final class Chunk extends HeapObject {
    private static final int MAX_LABEL_LENGTH = 59;
    private static final int MAX_PATH_LENGTH = 52;
    private static final int MAX_EXCERPT_LENGTH = 43;

    private final String name;
    private long bytes;

    /**
     * @param name "@" and a file's name, or "=" and a label, or else the source itself
     */
    public Chunk(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public long bytes() {
        return bytes;
    }

    public void addBytes(long more) {
        bytes += more;
    }

    /** Returns the name as a runtime error shows it. */
    String shortName() {
        return shortName(0);
    }

    /** Returns the name for a message, which may be so much longer than in a runtime error. */
    public String shortName(int extraLength) {
        if (name.startsWith("=")) {
            return name.substring(1, Math.min(name.length(), 1 + MAX_LABEL_LENGTH + extraLength));
        } else if (name.startsWith("@")) {
            int excess = name.length() - 1 - MAX_PATH_LENGTH - extraLength;
            return excess > 0 ? "..." + name.substring(1 + excess) : name.substring(1);
        }
        String line = name.lines().findFirst().orElse("");
        String shown = line.substring(0, Math.min(line.length(), MAX_EXCERPT_LENGTH + extraLength));
        return "[string \"" + shown + (shown.length() < name.length() ? "..." : "") + "\"]";
    }

    @Override
    protected long trace(Census census) {
        return bytes;
    }
}
