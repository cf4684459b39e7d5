package dev.olivine.persistence.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.value.ModuleBody;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

class ModuleRdbTest {
    private record Sample(long number, float small, double large, Bytes text) {}

    /** It has RedisJSON's name, whose id is known from Redis's own files. */
    private static final class SampleType implements ModuleType<Sample> {
        @Override
        public String name() {
            return "ReJSON-RL";
        }

        @Override
        public int version() {
            return 3;
        }

        @Override
        public long heapBytes(Sample value) {
            return value.text().length();
        }

        @Override
        public Sample copy(Sample value) {
            return value;
        }

        @Override
        public void write(Sample value, ModuleOutput out) {
            out.writeLong(value.number());
            out.writeFloat(value.small());
            out.writeDouble(value.large());
            out.writeBytes(value.text());
        }

        @Override
        public Sample read(ModuleInput in, int version) {
            long number = in.readLong();
            if (number == 0) {
                throw new IllegalArgumentException("its number is zero");
            }
            in.reserve(Math.abs(number));
            return new Sample(number, in.readFloat(), in.readDouble(), in.readBytes());
        }
    }

    private static final ModuleTypes TYPES = new ModuleTypes(List.of(new SampleType()));
    private static final String ID = "8145e25238df912c03";
    private static final String FIELDS =
            "0281ffffffffffffffff 030000c03f 0400000000000004c0 05026869";

    @Test
    void aValueIsWrittenAsRedisWritesItAndReadsBack() throws IOException {
        Sample sample = new Sample(-1, 1.5f, -2.5, Bytes.of("hi"));
        byte[] expected = bytes(ID + FIELDS + "00");
        assertThat(written(new ModuleBody<>(new SampleType(), sample))).isEqualTo(expected);
        assertThat(written(new ModuleReader(input(expected)).read(TYPES))).isEqualTo(expected);
    }

    @Test
    void aValueCanBeSkippedWithoutItsType() throws IOException {
        RdbInput in = input(bytes(ID + FIELDS + "0105 00 ff"));
        new ModuleReader(in).skip();
        assertThat(in.remaining()).isOne();
        assertThatThrownBy(() -> new ModuleReader(input(bytes(ID + "06"))).skip())
                .hasMessageContaining("unknown tag 6");
    }

    @ParameterizedTest
    @CsvSource({
        "8145e25238df912c04 00, in version 4",
        "8145e25238df913003 00, 'ReJSON-RM'",
        ID + "00, an integer is missing",
        ID + "0201 0400000000000004c0, a float is missing",
        ID + "0200, its number is zero",
        ID + "02817fffffffffffffff, impossible size",
        ID + "0201 0300, ends too early",
        ID + FIELDS + "0201 00, more fields follow"
    })
    void whatItsTypeCannotReadIsRefusedWithTheCause(String value, String cause) {
        assertThatThrownBy(() -> new ModuleReader(input(bytes(value))).read(TYPES))
                .isInstanceOf(UnreadableException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aCheckOfAFullSyncRefusesATypeThatIsNotRegistered() throws IOException {
        byte[] value = bytes(ID + FIELDS + "00");
        ValueSink.requiring(TYPES).module(new ModuleReader(input(value)));
        assertThatThrownBy(
                        () ->
                                ValueSink.requiring(ModuleTypes.NONE)
                                        .module(new ModuleReader(input(value))))
                .hasMessageContaining("'ReJSON-RL'");
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private static RdbInput input(byte[] bytes) {
        return new RdbInput(Bytes.of(bytes), "the value", _ -> {});
    }

    private static byte[] written(ModuleBody<?> body) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RdbOutput out = new RdbOutput(bytes, 64);
        new ModuleWriter(out).write(body);
        out.finish();
        return Arrays.copyOf(bytes.toByteArray(), bytes.size() - Long.BYTES);
    }
}
