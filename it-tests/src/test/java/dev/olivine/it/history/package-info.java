/**
 * Records what concurrent clients see of a cluster while its nodes fail, and checks that a single
 * server that never fails could have shown them the same.
 */
package dev.olivine.it.history;
