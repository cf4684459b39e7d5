/** What the server tells clients without being asked. */
package dev.olivine.server.events;
