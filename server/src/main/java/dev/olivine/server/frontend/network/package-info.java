/** Sockets: a virtual thread for each connection, and more for one that stalls. */
package dev.olivine.server.frontend.network;
