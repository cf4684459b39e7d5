/** What a server measures of itself: each command's calls and times, slow commands and spikes. */
package dev.olivine.server.telemetry;
