/**
 * The HTTP port for Prometheus and for health checks. Nothing here, nor in Prometheus's client, is
 * loaded unless that port is on.
 */
package dev.olivine.server.frontend.metrics;
