package dev.olivine.server.session;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** What a client has said with REPLCONF, about itself and about what its SYNC is to send. */
public final class SyncOptions {
    /** The capabilities that matter here. */
    public enum Capability {
        /** It takes a snapshot that ends with a mark, in place of one whose length is given. */
        EOF,
        /** It takes a new replication id in a partial sync. */
        PSYNC2,
        /** It is Olivine, and holds all that this server does. */
        OLIVINE
    }

    private final Set<Capability> capabilities = EnumSet.noneOf(Capability.class);
    private String announcedHost = "";
    private int listeningPort;
    private int valkeyMajorVersion;
    private boolean withoutStream;
    private boolean onlyFunctions;

    SyncOptions() {}

    public boolean has(Capability capability) {
        return capabilities.contains(capability);
    }

    /** Passes over a name that means nothing here. */
    public void addCapability(String name) {
        Arrays.stream(Capability.values())
                .filter(capability -> capability.name().equalsIgnoreCase(name))
                .forEach(capabilities::add);
    }

    /** Returns an empty string if none was given. */
    public String announcedHost() {
        return announcedHost;
    }

    public void setAnnouncedHost(String announcedHost) {
        this.announcedHost = announcedHost;
    }

    public int listeningPort() {
        return listeningPort;
    }

    public void setListeningPort(int listeningPort) {
        this.listeningPort = listeningPort;
    }

    /** Returns 0 if no version was given. */
    public int valkeyMajorVersion() {
        return valkeyMajorVersion;
    }

    public void setValkeyMajorVersion(int valkeyMajorVersion) {
        this.valkeyMajorVersion = valkeyMajorVersion;
    }

    public boolean isWithoutStream() {
        return withoutStream;
    }

    public void setWithoutStream(boolean withoutStream) {
        this.withoutStream = withoutStream;
    }

    public boolean isOnlyFunctions() {
        return onlyFunctions;
    }

    public void setOnlyFunctions(boolean onlyFunctions) {
        this.onlyFunctions = onlyFunctions;
    }
}
