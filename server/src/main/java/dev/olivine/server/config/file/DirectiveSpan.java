package dev.olivine.server.config.file;

/**
 * Where a name and its value stand in a file's text, less the space and comments around them.
 *
 * @param name in lower case
 */
record DirectiveSpan(String name, int start, int end) {}
