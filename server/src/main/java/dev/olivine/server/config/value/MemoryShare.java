package dev.olivine.server.config.value;

/** An amount of memory, in bytes or as a percentage of another amount. */
public record MemoryShare(long amount, boolean isPercentage) {
    public static final MemoryShare ZERO = new MemoryShare(0, false);
    public static final SettingType<MemoryShare> TYPE =
            new SettingType<>(
                    "a size, or 0% to 100%", false, (text, _) -> parse(text), MemoryShare::print);

    public long bytesOf(long wholeBytes) {
        return isPercentage ? wholeBytes / 100 * amount : amount;
    }

    private static MemoryShare parse(String text) throws SettingsException {
        boolean isPercentage = text.endsWith("%");
        long amount =
                (isPercentage
                                ? Quantities.count(text.substring(0, text.length() - 1))
                                : Quantities.bytes(text))
                        .orElse(-1);
        if (amount < 0) {
            throw new SettingsException("argument must be a memory or percent value");
        } else if (isPercentage && amount > 100) {
            throw new SettingsException("percentage argument must be less or equal to 100");
        }
        return amount == 0 ? ZERO : new MemoryShare(amount, isPercentage);
    }

    private String print() {
        return amount + (isPercentage ? "%" : "");
    }
}
