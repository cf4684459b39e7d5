package dev.olivine.lua.vm;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;

/**
 * Bounds the classes that {@link RegionCompiler} has made for one interpreter. They fill the JVM's
 * metaspace and code cache, which the rest of the program needs too. When there are too many, the
 * oldest regions go back to being interpreted, and the JVM unloads their classes.
 */
final class CodeBudget {
    static final int MAX_CLASSES = 1024;

    /** At about 500 bytes of class and machine code for each, this is 16 MB. */
    private static final int MAX_INSTRUCTIONS = 32_768;

    /** The reference is weak, since no census would find a script that only this kept alive. */
    private record AdmittedRegion(WeakReference<Region> region, int instructions) {}

    private final ArrayDeque<AdmittedRegion> oldestFirst = new ArrayDeque<>();
    private int instructions;

    /** Counts a region that has just been compiled, and makes room for it. */
    void admit(Region region) {
        oldestFirst.add(new AdmittedRegion(new WeakReference<>(region), region.compiledLength()));
        instructions += region.compiledLength();
        while (oldestFirst.size() > MAX_CLASSES || instructions > MAX_INSTRUCTIONS) {
            AdmittedRegion oldest = oldestFirst.remove();
            instructions -= oldest.instructions;
            Region live = oldest.region.get();
            if (live != null) {
                live.discardCompiled();
            }
        }
    }
}
