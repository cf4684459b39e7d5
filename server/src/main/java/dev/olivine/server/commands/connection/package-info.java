/** The commands about connections: PING, HELLO, AUTH, CLIENT and their like. */
package dev.olivine.server.commands.connection;
