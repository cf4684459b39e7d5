/** The commands on places: members of a sorted set whose scores are positions on the Earth. */
package dev.olivine.server.commands.geo;
