/** Carries the changes that units make to those who watch a range of keys in process. */
package dev.olivine.server.events.feed;
