package dev.olivine.server.session;

/** What CLIENT LIST shows of a client, and nothing else depends on. */
public final class ClientInfo {
    private String name = "";
    private String libraryName = "";
    private String libraryVersion = "";
    private String lastCommand = "NULL";
    private volatile String addresses = "";
    private long commands;

    ClientInfo() {}

    public String name() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String libraryName() {
        return libraryName;
    }

    public void setLibraryName(String libraryName) {
        this.libraryName = libraryName;
    }

    public String libraryVersion() {
        return libraryVersion;
    }

    public void setLibraryVersion(String libraryVersion) {
        this.libraryVersion = libraryVersion;
    }

    /**
     * Returns the fields for both ends of the connection, or "" until a listing has formatted them.
     */
    public String addresses() {
        return addresses;
    }

    public void setAddresses(String addresses) {
        this.addresses = addresses;
    }

    public String lastCommand() {
        return lastCommand;
    }

    @SuppressWarnings("ReferenceEquality") // Spares a write barrier when the command repeats.
    public void noteCommand(String commandName) {
        if (lastCommand != commandName) {
            lastCommand = commandName;
        }
    }

    /** Returns how many commands the client has run. */
    public long commands() {
        return commands;
    }

    public void countCommand() {
        commands++;
    }
}
