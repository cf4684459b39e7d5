package dev.olivine.server.config;

/** Which connections may use a protected command. ACL rules apply as well. */
public enum CommandAccess {
    NO,
    YES,
    /** Those from a loopback address, on a Unix socket or in the server's own process. */
    LOCAL
}
