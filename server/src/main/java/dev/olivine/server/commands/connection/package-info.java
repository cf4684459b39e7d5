/** The commands that act on connections: PING, HELLO, AUTH, CLIENT, ACL, MONITOR and pub/sub. */
package dev.olivine.server.commands.connection;
