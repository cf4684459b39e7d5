package dev.olivine.server.settings;

/**
 * Where a name and its value stand in a file's text, less the space and comments around them.
 *
 * @param name in lower case
 */
record Field(String name, int start, int end) {}
