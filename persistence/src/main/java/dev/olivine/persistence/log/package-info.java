/**
 * What the engine needs of any log: effects, their encoding, positions, and subscriptions to the
 * committed ones.
 */
package dev.olivine.persistence.log;
