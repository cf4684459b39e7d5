/** The server's role, as a primary or a replica, and the commands that show and change it. */
package dev.olivine.server.replication;
