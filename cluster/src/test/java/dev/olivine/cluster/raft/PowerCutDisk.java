package dev.olivine.cluster.raft;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.SystemDisk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Watches a real directory, which Ratis writes to as well, and says what a crash could leave of it.
 *
 * <p>Each name that has changed since its directory was synced is old or new on its own, though a
 * rename is atomic. So is each sector that was written through {@link #disk} since its file was
 * synced. Ratis syncs the contents of its own files. Every file is pinned by a hard link, so that a
 * deleted one can come back.
 */
final class PowerCutDisk {
    private static final int SECTOR_BYTES = 512;
    private static final Set<String> READS =
            Set.of("read", "openToRead", "size", "list", "exists", "peek", "unusedName", "close");

    /** Stands for any directory, where a file has its inode. */
    private static final Object DIRECTORY = "directory";

    private final Path root;
    private final Path pins;
    private final Consumer<String> beforeStep;
    private final Map<Object, Path> pinned = new HashMap<>();
    private final Map<Object, byte[]> syncedBytes = new HashMap<>();
    private final Map<Path, Object> syncedNames = new TreeMap<>();

    /** Takes what to call before each step that changes the disk. */
    PowerCutDisk(Path root, Path pins, Consumer<String> beforeStep) {
        this.root = root;
        this.pins = pins;
        this.beforeStep = beforeStep;
    }

    Disk disk() {
        return watch(Disk.class, new SystemDisk(), root);
    }

    /** Takes all names as synced. */
    synchronized void settle() throws IOException {
        syncedNames.putAll(names());
    }

    /** Returns the files after a power cut, or with null, after {@code kill -9}. */
    synchronized Map<Path, ByteBuffer> crash(Random random) throws IOException {
        Map<Path, Object> now = names();
        Set<Path> all = new TreeSet<>(now.keySet());
        all.addAll(syncedNames.keySet());
        Map<Object, Boolean> isNew = new HashMap<>();
        Map<Path, ByteBuffer> files = new TreeMap<>();
        for (Path name : all) {
            boolean keepsChange =
                    isNew.computeIfAbsent(
                            now.getOrDefault(name, syncedNames.get(name)),
                            _ -> random == null || random.nextBoolean());
            Object inode = (keepsChange ? now : syncedNames).get(name);
            if (inode != null && !inode.equals(DIRECTORY)) {
                files.put(root.relativize(name), ByteBuffer.wrap(surviving(inode, random)));
            }
        }
        return files;
    }

    private byte[] surviving(Object inode, Random random) throws IOException {
        byte[] bytes = Files.readAllBytes(pinned.get(inode));
        byte[] synced = syncedBytes.get(inode);
        if (synced == null || random == null) {
            return bytes;
        }
        byte[] old = Arrays.copyOf(synced, bytes.length);
        for (int at = 0; at < bytes.length; at += SECTOR_BYTES) {
            if (random.nextBoolean()) {
                System.arraycopy(old, at, bytes, at, Math.min(SECTOR_BYTES, bytes.length - at));
            }
        }
        return random.nextInt(4) == 0 ? synced : bytes;
    }

    private <T> T watch(Class<T> type, T real, Path file) {
        InvocationHandler handler =
                (proxy, method, arguments) -> {
                    if (method.isDefault()) {
                        return InvocationHandler.invokeDefault(proxy, method, arguments);
                    }
                    try {
                        return READS.contains(method.getName())
                                ? method.invoke(real, arguments)
                                : step(real, method, arguments, file);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                };
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private synchronized Object step(Object real, Method method, Object[] arguments, Path file)
            throws IOException, ReflectiveOperationException {
        Path path = arguments != null && arguments[0] instanceof Path named ? named : file;
        beforeStep.accept(method.getName() + " " + path.getFileName());
        Object result = method.invoke(real, arguments);
        if (method.getName().equals("syncDirectory")) {
            syncedNames.keySet().removeIf(name -> name.getParent().equals(path));
            names().forEach(
                            (name, inode) -> {
                                if (name.getParent().equals(path)) {
                                    syncedNames.put(name, inode);
                                }
                            });
        } else if (method.getName().equals("sync")) {
            syncedBytes.put(pin(path), Files.readAllBytes(path));
        } else if (result instanceof DiskFile open) {
            syncedBytes.putIfAbsent(pin(path), Files.readAllBytes(path));
            return watch(DiskFile.class, open, path);
        }
        return result;
    }

    /** Ratis's threads go on meanwhile, so it looks until it has seen the same twice. */
    private Map<Path, Object> names() throws IOException {
        for (Map<Path, Object> before = null; ; ) {
            Map<Path, Object> names = new TreeMap<>();
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path path : paths.toList()) {
                    names.put(path, Files.isDirectory(path) ? DIRECTORY : pin(path));
                }
            } catch (NoSuchFileException | UncheckedIOException justMoved) {
                continue;
            }
            if (names.equals(before)) {
                return names;
            }
            before = names;
        }
    }

    private Object pin(Path file) throws IOException {
        Object inode = Files.getAttribute(file, "unix:ino");
        if (!pinned.containsKey(inode)) {
            Path link = Files.createLink(pins.resolve("pin-" + UUID.randomUUID()), file);
            inode = Files.getAttribute(link, "unix:ino");
            pinned.put(inode, link);
        }
        return inode;
    }
}
