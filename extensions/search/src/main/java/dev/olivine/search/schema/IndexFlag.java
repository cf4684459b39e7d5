package dev.olivine.search.schema;

/** An index's options that take no value, with their bits in a snapshot. */
public enum IndexFlag {
    NOFREQS(0x10, true),
    NOFIELDS(0x02, true),
    NOOFFSETS(0x01, true),
    NOHL(0x40, true),
    MAXTEXTFIELDS(0x80, false),
    SKIPINITIALSCAN(0x1000, false);

    final int storedBit;

    /** Whether the bit is set when the option is not given. */
    final boolean isInverted;

    IndexFlag(int storedBit, boolean isInverted) {
        this.storedBit = storedBit;
        this.isInverted = isInverted;
    }
}
