package dev.olivine.server.frontend.embedded;

/** An error as a client would get it. The text starts with its code, such as {@code ERR}. */
public record ErrorReply(String text) {}
