package dev.olivine.lua.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected results are those of Redis 8.8. */
class BinaryLibrariesTest {
    private final TestInterpreter lua = CodecFixture.interpreter();

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
cmsgpack.pack(127, 128, -32, -33, 65536, 0.5):byte(1, -1) => 127 204 128 224 208 223 206 0 1 0 0 202 63 0 0 0
cmsgpack.pack({}, {a = true}, {[2] = 1}, cjson.null):byte(1, -1) => 144 129 161 97 195 129 2 1 192
cmsgpack.unpack(cmsgpack.pack(-2^63, 2^40, 1/3, nil, 'x')) => -9.2233720368548e+18 1099511627776 0.33333333333333 nil x
cmsgpack.unpack_one(cmsgpack.pack(1, 'two'), 1) => -1 two
cmsgpack.unpack_limit(cmsgpack.pack(1, 2, 3), 2) => 2 1 2
0 + #cmsgpack.unpack('\\149\\1\\192\\3\\192\\5'), #cmsgpack.unpack('\\150\\1\\2\\3\\192\\192\\6') => 1 3
cjson.encode(cmsgpack.unpack(cmsgpack.pack{a = 1, b = 2, c = 3, dd = 4, name = 5})) => {"a":1,"c":3,"b":2,"dd":4,"name":5}
cmsgpack.unpack('\\129\\192\\1') => error: table index is nil
cmsgpack.unpack('\\221\\255\\255\\255\\255') => error: script:1: Missing bytes in input.
cmsgpack.unpack('\\196\\0') => error: script:1: Bad data format in input.
cmsgpack.unpack_one('a', 2) => error: script:1: Start offset 2 greater than input length 1.
cmsgpack.pack() => error: script:1: bad argument #0 to 'pack' (MessagePack pack needs input.)
""")
    void cmsgpackGivesWhatItGivesInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
struct.pack('>I3<hx>i10', 0x010203, -2, 5):byte(1, -1) => 1 2 3 254 255 0 0 0 0 0 0 0 0 0 0 5
struct.unpack('>dBc0s', struct.pack('>dBc0s', 0.1, 3, 'abc', 'de')) => 0.1 abc de 16
struct.unpack('<i3I2', 'x\\255\\255\\255\\255\\255', 2) => -1 65535 7
struct.size('bL'), struct.size('!bL'), struct.size('!4bd') => 9 16 12
struct.pack('c4', 'abc') => error: script:1: bad argument #3 to 'pack' (string too short)
struct.pack('i33', 1) => error: script:1: integral size 33 is larger than limit of 32
struct.unpack('i4', 'abc') => error: script:1: bad argument #2 to 'unpack' (data string too short)
struct.unpack('s', 'abc') => error: script:1: unfinished string in data
struct.unpack('c0', 'abc') => error: script:1: format 'c0' needs a previous size
""")
    void structGivesWhatItGivesInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
bit.tobit(2^32 + 5), bit.tobit(2^31), bit.tobit(2.5), bit.bnot('0') => 5 -2147483648 2 -1
bit.band(7, 6, 12), bit.bor(1, 2, 8), bit.bxor(5, 3), bit.bswap(1) => 4 11 6 16777216
bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-16, 2), bit.rol(-2, 1), bit.ror(2, 1) => 2 15 -4 -3 1
bit.tohex(255), bit.tohex(-1, -4), bit.tohex(1, 99) => 000000ff FFFF 00000001
bit.band(1, {}) => error: script:1: bad argument #2 to 'band' (number expected, got table)
""")
    void bitGivesWhatItGivesInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @Test
    void aCycleIsPackedSixteenTablesDeep() {
        assertThat(lua.run("local t = {} t[1] = t return cmsgpack.pack(t)"))
                .isEqualTo("\221".repeat(16) + "\300");
    }
}
