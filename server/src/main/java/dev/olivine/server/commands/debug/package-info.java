/** DEBUG, which test suites use to look into a server and to put it into unusual states. */
package dev.olivine.server.commands.debug;
