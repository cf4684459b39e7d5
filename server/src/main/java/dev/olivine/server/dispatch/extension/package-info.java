/** Extensions that are more than a type of value: they have state of their own, and threads. */
package dev.olivine.server.dispatch.extension;
