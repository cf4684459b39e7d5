/** The server as a process: its arguments, logging, signals and exit status. */
package dev.olivine.server.daemon;
