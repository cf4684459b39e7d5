/** Puts the parts together into a running server. */
package dev.olivine.server;
