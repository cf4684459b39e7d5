/**
 * The geo commands. They work on a sorted set whose members are places, and whose scores are
 * geohashes.
 */
package dev.olivine.server.commands.geo;
