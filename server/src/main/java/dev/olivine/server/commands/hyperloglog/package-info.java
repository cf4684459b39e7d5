/**
 * HyperLogLogs: strings in Redis's format, byte for byte, that estimate how many distinct elements
 * they were given.
 */
package dev.olivine.server.commands.hyperloglog;
