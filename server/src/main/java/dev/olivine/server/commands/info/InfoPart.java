package dev.olivine.server.commands.info;

import java.util.Locale;

/**
 * One of INFO's sections.
 *
 * @param name the word that asks for it
 * @param isDefault whether INFO without arguments has it
 */
public record InfoPart(String title, String name, boolean isDefault, InfoSection.Writer writer) {
    public static InfoPart usual(String title, InfoSection.Writer writer) {
        return new InfoPart(title, title.toLowerCase(Locale.ROOT), true, writer);
    }

    public static InfoPart onRequest(String title, InfoSection.Writer writer) {
        return new InfoPart(title, title.toLowerCase(Locale.ROOT), false, writer);
    }
}
