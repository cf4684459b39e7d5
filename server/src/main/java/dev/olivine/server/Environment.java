package dev.olivine.server;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.server.dispatch.extension.ServiceExtension;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;

import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.random.RandomGenerator;

/**
 * Everything that a server takes from the world, other than its settings and its sockets.
 *
 * @param disk a {@link dev.olivine.persistence.disk.NoDisk} for a server with no data directory
 * @param ownsHeap whether the server has the heap to itself
 * @param moduleTypes the {@link TypeExtension}s that the server has, and the types of its services
 */
public record Environment(
        InstantSource clock,
        RandomGenerator random,
        Disk disk,
        long heapBytes,
        boolean ownsHeap,
        ModuleTypes moduleTypes,
        List<ServiceExtension> services) {
    /** Makes an environment whose only extensions are types. */
    public Environment(
            InstantSource clock,
            RandomGenerator random,
            Disk disk,
            long heapBytes,
            boolean ownsHeap,
            ModuleTypes moduleTypes) {
        this(clock, random, disk, heapBytes, ownsHeap, moduleTypes, List.of());
    }

    /** Makes an environment with no extensions, whose heap is shared. */
    public Environment(InstantSource clock, RandomGenerator random, Disk disk, long heapBytes) {
        this(clock, random, disk, heapBytes, false, ModuleTypes.NONE);
    }

    /** The real world, with the whole heap to one server, and every extension on the class path. */
    public static Environment system() {
        List<ServiceExtension> services = new ArrayList<>();
        ServiceLoader.load(ServiceExtension.class).forEach(services::add);
        List<ModuleType<?>> extensions = new ArrayList<>();
        ServiceLoader.load(TypeExtension.class).forEach(extensions::add);
        services.forEach(service -> extensions.addAll(service.types()));
        return new Environment(
                InstantSource.system(),
                new SecureRandom(),
                new SystemDisk(),
                Runtime.getRuntime().maxMemory(),
                true,
                new ModuleTypes(extensions),
                services);
    }

    /** Shares the heap out for a server with these settings. */
    public HeapPlan planHeap(Settings settings) {
        boolean valuesOnDisk = settings.get(SettingCatalog.VALUES_ON_DISK);
        return ownsHeap && !settings.get(SettingCatalog.CLUSTER.enabled)
                ? HeapPlan.dedicated(heapBytes, valuesOnDisk)
                : HeapPlan.shared(heapBytes, valuesOnDisk);
    }
}
