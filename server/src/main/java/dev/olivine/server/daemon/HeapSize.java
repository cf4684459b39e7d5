package dev.olivine.server.daemon;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsException;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.engine.memory.HeapPlan;

import java.util.List;

/**
 * Run by the launcher to print the -Xmx flag that {@code maxmemory} needs, if that is set. The
 * result is capped at this JVM's own maximum heap, which the launcher sets to what the machine can
 * spare.
 */
public final class HeapSize {
    private HeapSize() {}

    public static void main(String[] args) {
        try {
            Settings settings = CommandLine.parse(List.of(args));
            long maxmemory = settings.get(SettingCatalog.MAXMEMORY);
            if (maxmemory > 0) {
                long bytes =
                        Math.min(
                                HeapPlan.forData(
                                                maxmemory,
                                                settings.get(SettingCatalog.VALUES_ON_DISK))
                                        .heapBytes(),
                                Runtime.getRuntime().maxMemory());
                System.out.println("-Xmx" + Math.ceilDiv(bytes, 1 << 20) + "m");
            }
        } catch (SettingsException e) {
            // The daemon is about to read the same arguments, and reports this.
        }
    }
}
