/** How commands are declared, and how they are run. */
package dev.olivine.server.dispatch;
