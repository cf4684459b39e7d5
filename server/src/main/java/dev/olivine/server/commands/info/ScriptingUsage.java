package dev.olivine.server.commands.info;

/**
 * The figures on scripts and functions that INFO reports.
 *
 * @param evalBytes the memory of EVAL's interpreter
 * @param functionBytes the memory of the functions' interpreter
 * @param scriptBytes the estimated size of the script cache
 * @param libraryBytes the total length of the libraries' sources
 */
public record ScriptingUsage(
        long evalBytes,
        long functionBytes,
        int scripts,
        long scriptBytes,
        int libraries,
        long libraryBytes,
        int functions) {}
