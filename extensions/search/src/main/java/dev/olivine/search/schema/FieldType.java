package dev.olivine.search.schema;

/** The types of field, with the bits that stand for them in Redis's snapshots. */
public enum FieldType {
    TEXT(0x01),
    NUMERIC(0x02),
    GEO(0x04),
    TAG(0x08),
    VECTOR(0x10);

    final int storedBit;

    FieldType(int storedBit) {
        this.storedBit = storedBit;
    }
}
