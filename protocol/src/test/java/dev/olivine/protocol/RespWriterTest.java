package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;

class RespWriterTest {
    private final CountingAllowance allowance = new CountingAllowance(1_000_000);
    private final RespWriter writer = new RespWriter(allowance);

    @Test
    void resp2FlattensWhatResp3Names() {
        for (int version = 2; version <= 3; version++) {
            writer.useVersion(version);
            writer.map(2);
            writer.set(1);
            writer.nil();
            writer.nilArray();
            writer.verbatim("hi");
        }
        assertThat(written())
                .isEqualTo(
                        "*4\r\n*1\r\n$-1\r\n*-1\r\n$2\r\nhi\r\n"
                                + "%2\r\n~1\r\n_\r\n_\r\n=6\r\ntxt:hi\r\n");
    }

    @Test
    void aScoreIsAStringInResp2AndADoubleInResp3() {
        writer.score(-1.5);
        writer.useVersion(3);
        writer.score(Double.POSITIVE_INFINITY);
        assertThat(written()).isEqualTo("$4\r\n-1.5\r\n,inf\r\n");
    }

    @Test
    void numbersOfEveryLengthAreWrittenWithAllTheirDigits() {
        for (long power = 1; power <= 1e15; power *= 10) {
            for (long number : new long[] {power - 1, power, power + 7, -power}) {
                writer.truncate(0);
                writer.integer(number);
                writer.bulkDigits(number);
                writer.score((double) number);
                String bulk = "$" + Long.toString(number).length() + "\r\n" + number + "\r\n";
                assertThat(written()).isEqualTo(":" + number + "\r\n" + bulk + bulk);
            }
        }
    }

    @Test
    void lineEndsInAnErrorCannotSplitIt() {
        writer.error("ERR a\r\n+OK\nb");
        assertThat(written()).isEqualTo("-ERR a  +OK b\r\n");
    }

    @Test
    void anArrayCanBeCountedAfterItsElements() {
        writer.ok();
        int start = writer.size();
        writer.integer(-1);
        writer.bulk("x");
        writer.wrapInArray(start, 2);
        assertThat(written()).isEqualTo("+OK\r\n*2\r\n:-1\r\n$1\r\nx\r\n");
    }

    @Test
    void whatCannotBeAffordedIsDroppedAndReported() {
        writer.bulk(new byte[600_000]);
        int whole = writer.size();
        writer.bulk(new byte[600_000]);
        writer.ok();
        assertThat(writer.overflowed()).isTrue();
        assertThat(writer.size()).isEqualTo(whole);
        writer.clear();
        assertThat(writer.overflowed()).isFalse();
        assertThat(allowance.held).isZero();
    }

    private String written() {
        return new String(writer.buffer(), 0, writer.size(), ISO_8859_1);
    }
}
