/** The RDB snapshot format. */
package dev.olivine.persistence.rdb;
