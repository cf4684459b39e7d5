/** What a command may use: its declaration, its arguments, its database and its reply. */
package dev.olivine.server.dispatch.api;
