package dev.olivine.lua.codec;

/**
 * The first bytes of MessagePack's values. A small form has its number or size in the low bits. The
 * others are followed by it, and each next tag of a kind is for twice as many bytes.
 */
final class MessagePackTag {
    static final int SMALL_MAP = 0x80;
    static final int SMALL_ARRAY = 0x90;
    static final int SMALL_STRING = 0xa0;
    static final int NIL = 0xc0;
    static final int FALSE = 0xc2;
    static final int TRUE = 0xc3;
    static final int FLOAT_32 = 0xca;
    static final int FLOAT_64 = 0xcb;
    static final int UNSIGNED_8 = 0xcc;
    static final int SIGNED_8 = 0xd0;
    static final int SIGNED_64 = 0xd3;
    static final int STRING_8 = 0xd9;
    static final int ARRAY_16 = 0xdc;
    static final int MAP_16 = 0xde;
    static final int SMALL_NEGATIVE = 0xe0;

    private MessagePackTag() {}
}
