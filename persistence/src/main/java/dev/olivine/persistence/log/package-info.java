/** The log as the engine sees it. */
package dev.olivine.persistence.log;
