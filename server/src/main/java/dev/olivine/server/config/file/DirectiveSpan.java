package dev.olivine.server.config.file;

/**
 * The offsets of one directive in a file's text, without the white space and comments around it.
 *
 * @param name the directive's name, in lower case
 */
record DirectiveSpan(String name, int start, int end) {}
