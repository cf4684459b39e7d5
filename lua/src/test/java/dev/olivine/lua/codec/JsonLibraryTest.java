package dev.olivine.lua.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected results are those of Redis 8.8. */
class JsonLibraryTest {
    private final TestInterpreter lua = CodecFixture.interpreter();

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
cjson.encode{1/3, 9007194959773697, 1e-5, -1/(1/0), 1e14} => [0.33333333333333,9.0071949597737e+15,1e-05,-0,1e+14]
cjson.encode{[3] = 'a/\\0\\127"\\n', [1] = {}} => [{},null,"a\\/\\u0000\\u007f\\"\\n"]
cjson.encode{[1700000000000] = true} => {"1700000000000":true}
cjson.encode{false, cjson.null} => [false,null]
cjson.encode{[11] = 1} => error: script:1: Cannot serialise table: excessively sparse array
cjson.encode{[true] = 1} => error: script:1: Cannot serialise boolean: table key must be a number or string
cjson.encode(0/0) => error: script:1: Cannot serialise number: must not be NaN or Inf
cjson.encode(cjson.encode) => error: script:1: Cannot serialise function: type not supported
cjson.encode(1, 2) => error: script:1: bad argument #1 to 'encode' (expected 1 argument)
""")
    void valuesAreEncodedAsInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
cjson.decode(' [ 1 , null ] ')[2] == cjson.null, tostring(cjson.null) => true userdata: (nil)
cjson.decode('"\\\\u0041\\\\u00e9\\\\u20ac\\\\ud83d\\\\ude00"'):byte(1, -1) => 65 195 169 226 130 172 240 159 152 128
unpack(cjson.decode('[0x10, +1, 007, -Infinity, 1.5E3, 1., -.5]')) => 16 1 7 -inf 1500 1 -0.5
cjson.encode(cjson.decode('{"a":1,"b":2,"c":3,"dd":4,"ee":5,"name":6,"a":7}')) => {"a":7,"ee":5,"c":3,"b":2,"name":6,"dd":4}
cjson.decode('[1,]') => error: script:1: Expected value but found T_ARR_END at character 4
cjson.decode('[1 "two"]') => error: script:1: Expected comma or array end but found T_STRING at character 4
cjson.decode('[1 "two') => error: script:1: Expected comma or array end but found unexpected end of string at character 8
cjson.decode('{"a" null}') => error: script:1: Expected colon but found T_NULL at character 6
cjson.decode('{1:2}') => error: script:1: Expected object key string but found T_NUMBER at character 2
cjson.decode('{"a":1]') => error: script:1: Expected comma or object end but found T_ARR_END at character 7
cjson.decode('1 true') => error: script:1: Expected the end but found T_BOOLEAN at character 3
cjson.decode('"\\\\ud83dx"') => error: script:1: Expected value but found invalid unicode escape code at character 2
cjson.decode('"\\\\x"') => error: script:1: Expected value but found invalid escape code at character 2
cjson.decode('-x') => error: script:1: Expected value but found invalid number at character 1
cjson.decode('tru') => error: script:1: Expected value but found invalid token at character 1
cjson.decode('') => error: script:1: Expected value but found T_END at character 1
cjson.decode('1\\0') => error: script:1: JSON parser does not support UTF-16 or UTF-32
""")
    void textIsDecodedAsInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
cjson.encode(setmetatable({a = 1}, {__is_cjson_array = 1})) => []
cjson.encode(setmetatable({a = 1}, {__is_cjson_array = false})) => {"a":1}
cjson.encode(setmetatable({1, nil, 3, [99] = 4}, {__is_cjson_array = true})) => [1,null,3]
cjson.encode(setmetatable({}, setmetatable({}, {__index = function() return true end}))) => []
cjson.decode_array_with_array_mt(), cjson.encode(cjson.decode('[[]]')) => false [{}]
cjson.decode_array_with_array_mt('on'), cjson.encode(cjson.decode('[[],{}]')) => true [[],{}]
cjson.decode_array_with_array_mt(true), rawset(getmetatable(cjson.decode('[]')), 1, 1) => error: Attempt to modify a readonly table
""")
    void aMetatableMarksAnArrayAsInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
"""
cjson.encode_number_precision(3), cjson.encode(1234.5) => 3 1.23e+03
cjson.encode_invalid_numbers('null'), cjson.encode(1/0) => null null
cjson.encode_invalid_numbers(true), cjson.encode(-1/0) => true -inf
cjson.encode_sparse_array(true), cjson.encode{[11] = 1} => true {"11":1}
cjson.decode_invalid_numbers(false), cjson.decode('01') => error: script:1: Expected value but found invalid number at character 1
cjson.decode_max_depth(1), cjson.decode('[[]]') => error: script:1: Found too many nested data structures (2) at character 2
cjson.encode_max_depth(1), cjson.encode{{}} => error: script:1: Cannot serialise, excessive nesting (2)
cjson.new().encode_number_precision(2), cjson.encode(1/3) => 2 0.33333333333333
cjson.encode_number_precision(15) => error: script:1: bad argument #1 to 'encode_number_precision' (expected integer between 1 and 14)
cjson.encode_keep_buffer('null') => error: script:1: bad argument #1 to 'encode_keep_buffer' (invalid option 'null')
""")
    void settingsApplyAsInRedis(String expressions, String expected) {
        assertThat(lua.run("return " + expressions)).isEqualTo(expected);
    }

    @Test
    void aResetForgetsTheSettings() {
        assertThat(lua.run("cjson.encode_number_precision(2) return cjson.encode(1/3)"))
                .isEqualTo("0.33");
        assertThat(lua.run("return cjson.encode(1/3)")).isEqualTo("0.33333333333333");
    }
}
