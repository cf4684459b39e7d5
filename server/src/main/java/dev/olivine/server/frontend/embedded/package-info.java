/** Clients in the server's own process, which run commands on their callers' threads. */
package dev.olivine.server.frontend.embedded;
