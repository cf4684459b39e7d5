/** What the server knows of each client, apart from its socket. */
package dev.olivine.server.session;
