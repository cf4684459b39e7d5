/** Checks of the Markdown files in the checkout. */
package dev.olivine.it.manual;
