/**
 * Black-box tests of the packaged daemon, started through {@code bin/olivine}. Those tagged {@code
 * peer} also need Valkey and Redis, and run only in the Maven profile of that name.
 */
package dev.olivine.it;
