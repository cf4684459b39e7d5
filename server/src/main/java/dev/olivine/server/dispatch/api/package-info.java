/** How commands are declared, looked up, checked and run. */
package dev.olivine.server.dispatch.api;
