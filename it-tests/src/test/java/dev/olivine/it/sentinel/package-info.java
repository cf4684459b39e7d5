/** Real Sentinels steer groups of Olivine, Valkey and Redis, and real clients follow them. */
package dev.olivine.it.sentinel;
