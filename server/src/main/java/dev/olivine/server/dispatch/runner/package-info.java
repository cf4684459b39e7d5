/** What runs commands: the path from a parsed request to its reply. */
package dev.olivine.server.dispatch.runner;
