package dev.olivine.search.schema;

/** A field's options that take no value, in the order of FT.INFO, with their bits in a snapshot. */
public enum FieldFlag {
    /** A snapshot has this one among a tag's own flags. */
    CASESENSITIVE(0),
    SORTABLE(0x01),
    UNF(0x20),
    NOSTEM(0x02),
    NOINDEX(0x04),
    WITHSUFFIXTRIE(0x40),
    INDEXEMPTY(0x100),
    INDEXMISSING(0x200);

    final int storedBit;

    FieldFlag(int storedBit) {
        this.storedBit = storedBit;
    }

    boolean appliesTo(FieldType type) {
        return switch (this) {
            case CASESENSITIVE -> type == FieldType.TAG;
            case NOSTEM -> type == FieldType.TEXT;
            case WITHSUFFIXTRIE, INDEXEMPTY -> type == FieldType.TEXT || type == FieldType.TAG;
            case SORTABLE, UNF, NOINDEX -> type != FieldType.VECTOR;
            case INDEXMISSING -> true;
        };
    }
}
