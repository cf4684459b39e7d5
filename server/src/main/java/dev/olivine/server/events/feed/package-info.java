/** Delivers key changes to watchers in the same process, for the embedded API. */
package dev.olivine.server.events.feed;
