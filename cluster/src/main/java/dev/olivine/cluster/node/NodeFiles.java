package dev.olivine.cluster.node;

import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.plan.PropertyText;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.apache.ratis.util.function.CheckedFunction;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The layout of a node's directory. Beside the groups' own directories it has two files: {@code
 * node} holds the node's identity and the groups that it stores, and {@code plan} is the latest
 * plan that included it.
 */
public record NodeFiles(Disk disk, Path directory) {
    /** What the file {@code node} holds. */
    public record NodeIdentity(ClusterMember node, SortedSet<Integer> storedGroups) {}

    public Path root() {
        return directory.resolve(ClusterSettings.DIRECTORY);
    }

    public Path directoryOf(int group) {
        return root().resolve(ClusterPlan.nameOf(group));
    }

    public Path planFile() {
        return root().resolve("plan");
    }

    /** Throws if a server is using the directory. */
    public Closeable lock() throws IOException {
        return disk.lock(directory.resolve("olivine.lock"));
    }

    public @Nullable ClusterPlan readPlan() throws IOException {
        return disk.exists(planFile()) ? read(planFile(), PlanText::read) : null;
    }

    public @Nullable NodeIdentity readIdentity() throws IOException {
        return disk.exists(nodeFile()) ? read(nodeFile(), NodeFiles::parseIdentity) : null;
    }

    /** Throws if a single server's files are there, such as a backup that was copied in. */
    public void refuseOtherData(Settings settings) throws IOException {
        for (Setting<String> name :
                List.of(
                        SettingCatalog.PERSISTENCE.appendDirName,
                        SettingCatalog.PERSISTENCE.dbFileName)) {
            if (disk.exists(directory.resolve(settings.get(name)))) {
                throw new DataException(
                        "%s holds a single server's %s, which a cluster would not load. Move it away, and import it as docs/operate/cluster.md says."
                                .formatted(directory, settings.get(name)));
            }
        }
    }

    /** Parses a small file, and names it in any failure. */
    public <T> T read(Path file, CheckedFunction<byte[], T, IOException> parser)
            throws IOException {
        try (InputStream in = disk.read(file, 0)) {
            return parser.apply(in.readAllBytes());
        } catch (IOException e) {
            throw new DataException("Cannot read " + file + ": " + e.getMessage());
        }
    }

    Path nodeFile() {
        return root().resolve("node");
    }

    void write(NodeIdentity identity) throws IOException {
        // "seats" is format 1's name for the stored groups.
        PropertyText fields =
                new PropertyText()
                        .putMembers("node", List.of(identity.node()))
                        .put("seats", identity.storedGroups());
        AtomicFile.write(disk, nodeFile(), out -> out.write(fields.toBytes()));
    }

    private static NodeIdentity parseIdentity(byte[] text) throws IOException {
        PropertyText fields = new PropertyText(text);
        SortedSet<Integer> storedGroups = new TreeSet<>();
        fields.numbers("seats").forEach(group -> storedGroups.add(group.intValue()));
        return new NodeIdentity(fields.member("node"), storedGroups);
    }
}
