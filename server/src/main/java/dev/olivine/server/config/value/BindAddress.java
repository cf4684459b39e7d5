package dev.olivine.server.config.value;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An address to listen on.
 *
 * @param host a name or an address; {@code *} is every IPv4 address, {@code ::*} every IPv6 one
 * @param optional whether the server starts on a machine that lacks the address
 */
public record BindAddress(String host, boolean optional) {
    static final int MAX_COUNT = 16;
    private static final Pattern HOST = Pattern.compile("\\*|::\\*|[\\w:][\\w.:%-]*");

    static List<BindAddress> parse(List<String> words) throws SettingsException {
        if (words.isEmpty() || words.size() > MAX_COUNT) {
            throw new SettingsException("wrong number of addresses");
        }
        List<BindAddress> addresses = new ArrayList<>();
        for (String word : words) {
            boolean optional = word.startsWith("-");
            String host = optional ? word.substring(1) : word;
            if (!HOST.matcher(host).matches()) {
                throw new SettingsException("word " + (addresses.size() + 1) + " is no address");
            }
            addresses.add(new BindAddress(host, optional));
        }
        return List.copyOf(addresses);
    }

    String text() {
        return optional ? "-" + host : host;
    }
}
